package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/stagelift/stagelift/session"
	"github.com/stagelift/stagelift/session/local"
)

// servedEntry is what a client needs to sign in to `serve`, under the names of connections.toml.
type servedEntry struct {
	Account string `json:"account"`
	User    string `json:"user"`
	// Password is set only if it was generated.
	Password string `json:"password,omitempty"`
	Host     string `json:"host"`
	Port     int    `json:"port"`
	Protocol string `json:"protocol"`
}

func (a *app) serveCommand() *cobra.Command {
	var port uint16
	var password string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Open a local database to other programs on this machine",
		Long: `Serve answers Snowflake's drivers on 127.0.0.1 from the database that --local
names, or from the one in stagelift's folder. It prints an entry for
connections.toml, and runs until it is interrupted.

Whoever has the password can read and write your files through the engine.`,
		Example: "  stagelift serve --local x.db --port 8765",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, cmd *cobra.Command, _ []string) error {
			switch g := &a.global; {
			case g.connection != "" && (g.connection != localName || g.local != ""), g.wantsDBT():
				return usage("serve opens a local database, not a connection", "name its file with --local")
			case g.readOnly:
				return usage("serve cannot hold its clients to --read-only", "give --read-only to the stagelift that signs in")
			case cmd.Flags().Changed("password") && password == "":
				return usage("--password is empty", "give one, or leave the flag out for a random one")
			}
			return a.serve(ctx, port, password)
		}),
	}
	cmd.Flags().Uint16Var(&port, "port", 8765, "the `port` on 127.0.0.1; 0 picks a free one")
	cmd.Flags().StringVar(&password, "password", "", "the `password` that clients must give (default: a random one, which is printed)")
	return cmd
}

func (a *app) serve(ctx context.Context, port uint16, password string) error {
	entry := servedEntry{Account: localName, User: localName, Host: "127.0.0.1", Protocol: "http"}
	if password == "" {
		password = rand.Text()
		entry.Password = password
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", net.JoinHostPort(entry.Host, strconv.Itoa(int(port))))
	if err != nil {
		return &session.Error{What: err.Error(), Next: "choose another with --port; 0 picks a free one", Err: err}
	}
	defer listener.Close()
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		entry.Port = address.Port
	}
	file := cmp.Or(a.global.local, homeDatabase())
	engine, err := openEngine(file, local.Options{Password: password})
	if err != nil {
		return err
	}
	a.onClose(engine.Close)
	if err := a.printEntry(entry); err != nil {
		return &session.Error{What: "cannot print the connection entry: " + err.Error(), Next: "send the output to a terminal or a file with room", Err: err}
	}
	fmt.Fprintf(a.err, "serving %s on %s; Ctrl+C stops it\n", session.Printable(file), listener.Addr())

	server := &http.Server{Handler: engine, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return &session.Error{What: "the server stopped: " + err.Error(), Next: "start it again", Err: err}
	}
	return nil
}

func (a *app) printEntry(e servedEntry) error {
	if a.global.json {
		return json.NewEncoder(a.out).Encode(e)
	}
	password := "# password: the one given to --password"
	if e.Password != "" {
		password = fmt.Sprintf("password = %q", e.Password)
	}
	_, err := fmt.Fprintf(a.out, "[served]\naccount = %q\nuser = %q\n%s\nhost = %q\nport = %d\nprotocol = %q\n", e.Account, e.User, password, e.Host, e.Port, e.Protocol)
	return err
}
