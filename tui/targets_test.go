//go:build cgo && unix

package tui

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/creack/pty"
)

// These benchmarks measure once each: go test ./tui -run '^$' -bench Target -benchtime 1x

func reportTime(b *testing.B, d time.Duration, name string) {
	b.ReportMetric(d.Seconds()*1000, name+"-ms")
}

// slowest returns the longest Update and View among keys. Like a typist, it
// waits for no work that they start, so that work competes with the next key.
func (c *console) slowest(keys ...string) (worst time.Duration) {
	timed := func(do func()) {
		began := time.Now()
		do()
		worst = max(worst, time.Since(began))
	}
	for _, key := range keys {
		timed(func() { c.send(key) })
		for pause := time.After(30 * time.Millisecond); pause != nil; {
			select {
			case msg := <-c.messages: // A key would wait behind a reply, so replies count too.
				timed(func() { c.update(msg) })
			case <-pause:
				pause = nil
			}
		}
	}
	return worst
}

// slowestAtRest is slowest, up to the end of the work that the keys start.
func (c *console) slowestAtRest(keys ...string) time.Duration {
	worst := c.slowest(keys...)
	for c.root.app.Busy() {
		msg := <-c.messages
		began := time.Now()
		c.update(msg)
		worst = max(worst, time.Since(began))
	}
	return worst
}

// listMillion makes LIST give a million files, in chunks as Snowflake does.
func (c *console) listMillion(name func(i int) string) {
	const files, perChunk = 1_000_000, 10_000
	rows := func(w io.Writer, chunk int) {
		comma := ""
		for i := chunk * perChunk; i < (chunk+1)*perChunk; i++ {
			fmt.Fprintf(w, `%s["file://%s/%s","1024","%032x","Fri, 1 Mar 2024 10:00:00 GMT"]`, comma, c.dir, name(i), i)
			comma = ","
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		chunk, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil {
			http.NotFound(w, r)
			return
		}
		var body bytes.Buffer
		rows(&body, chunk)
		_, _ = body.WriteTo(w) // The driver reports a chunk that is cut short.
	}))
	c.t.Cleanup(server.Close)
	var first strings.Builder
	rows(&first, 0)
	var chunks []string
	for chunk := 1; chunk < files/perChunk; chunk++ {
		chunks = append(chunks, fmt.Sprintf(`{"url":"%s/%d","rowCount":%d,"uncompressedSize":%d}`, server.URL, chunk, perChunk, first.Len()))
	}
	response := fmt.Sprintf(`{"success":true,"data":{"queryResultFormat":"json","total":%d,"rowtype":[{"name":"name","type":"text"},
		{"name":"size","type":"fixed"},{"name":"md5","type":"text"},{"name":"last_modified","type":"text"}],"rowset":[%s],"chunks":[%s]}}`,
		files, first.String(), strings.Join(chunks, ","))
	c.gate.next = &lister{next: c.gate.next, chunks: server, answer: func(string) (string, bool) { return response, true }}
}

func BenchmarkTargetBrowseMillion(b *testing.B) {
	b.Run("flat", func(b *testing.B) {
		browseMillion(b, "orders_0000000", func(i int) string { return fmt.Sprintf("orders_%07d.csv", i) })
	})
	b.Run("nested", func(b *testing.B) {
		browseMillion(b, "shop_000/", func(i int) string {
			return fmt.Sprintf("shop_%03d/dt=2024-03-%02d/orders_%07d.csv", i/10_000, 1+i/400%25, i)
		})
	})
}

func browseMillion(b *testing.B, firstRow string, name func(i int) string) {
	c := start(b, nil)
	c.write(name(0), "id,who\n1,first\n")
	c.listMillion(name)
	c.root.ticking = false // Arriving rows are drawn at the console's own pace.

	began := time.Now()
	c.update(tea.KeyMsg{Type: tea.KeyCtrlR})
	for !strings.Contains(c.screen(), firstRow) {
		if !c.root.app.Busy() {
			c.sees(firstRow)
		}
		c.update(<-c.messages)
	}
	reportTime(b, time.Since(began), "first-rows")
	var listing time.Duration
	for c.root.app.Busy() && !strings.Contains(c.screen(), "All of this folder") {
		listing = max(listing, c.slowest("k"))
	}
	reportTime(b, time.Since(began), "all-rows")
	reportTime(b, listing, "listing-key")
	c.drain()
	c.sees("1,000,000 files")

	reportTime(b, c.slowestAtRest(strings.Fields("j j down G k ctrl+u ctrl+u g j space k a enter esc esc")...), "move-key")
	filter := c.slowestAtRest(strings.Fields("/ s _ 0 9 9 enter")...)
	c.sees("/s_099: ")

	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "live-heap-MB")
	reportTime(b, max(filter, c.slowestAtRest("G", "esc")), "filter-key")
}

func BenchmarkTargetWideTable(b *testing.B) {
	for _, columns := range []int{10, 1000} {
		b.Run(strconv.Itoa(columns), func(b *testing.B) {
			var lines []string
			for row := range 101 {
				cells := make([]string, columns)
				for i := range cells {
					if cells[i] = strconv.Itoa(row * i); row == 0 {
						cells[i] = fmt.Sprintf("field_%d", i)
					}
				}
				lines = append(lines, strings.Join(cells, ",")+"\n")
			}
			began := time.Now()
			c := start(b, map[string]string{"wide.csv": strings.Join(lines, "")})
			c.press("tab")
			reportTime(b, time.Since(began), "start-and-preview")
			c.sees("at row 1, column 1")
			reportTime(b, c.slowest(strings.Fields("l l j G $ h h g 0")...), "preview-key")
			c.press("esc", "enter", "wide")
			began = time.Now()
			c.press("enter")
			reportTime(b, time.Since(began), "map-open")
			c.sees("Table column", fmt.Sprintf("1 of %d", columns))
			reportTime(b, c.slowest(strings.Fields("j j G k g / d _ 9 esc tab $ h 0 esc x u")...), "map-key")
		})
	}
}

// BenchmarkTargetFirstFrame runs the console on a terminal that answers no
// question, with a sign-in that never ends.
func BenchmarkTargetFirstFrame(b *testing.B) {
	screen, tty, err := pty.Open()
	if err != nil {
		b.Fatal(err)
	}
	defer screen.Close()
	defer tty.Close()
	if err := pty.Setsize(tty, &pty.Winsize{Cols: 100, Rows: 30}); err != nil {
		b.Fatal(err)
	}
	stdin, stdout := os.Stdin, os.Stdout
	os.Stdin, os.Stdout = tty, tty
	defer func() { os.Stdin, os.Stdout = stdin, stdout }()

	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	drawn, ended := make(chan time.Time, 1), make(chan error, 1)
	go func() {
		words := bufio.NewScanner(screen)
		words.Split(bufio.ScanWords)
		for seen := false; words.Scan(); {
			if !seen && strings.Contains(words.Text(), "stagelift") {
				seen = true
				drawn <- time.Now()
			}
		}
	}()
	began := time.Now()
	go func() {
		ended <- Run(ctx, Options{Connect: func(ctx context.Context, _ string) (Connection, error) {
			<-ctx.Done()
			return Connection{}, ctx.Err()
		}})
	}()
	select {
	case at := <-drawn:
		reportTime(b, at.Sub(began), "first-frame")
		cancel()
		<-ended
	case err := <-ended:
		b.Fatalf("the console ended before its first frame: %v", err)
	}
}

// BenchmarkTargetIdle leaves Browse to Bubble Tea. The CPU time is the whole process's, engine included.
func BenchmarkTargetIdle(b *testing.B) {
	c := start(b, orders)
	c.root.ticking = false
	cpu := func() time.Duration {
		var usage syscall.Rusage
		c.must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	var messages atomic.Int64
	program := tea.NewProgram(c.root, tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithoutSignalHandler(),
		tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
			if _, quit := msg.(tea.QuitMsg); !quit {
				messages.Add(1)
			}
			return msg
		}))
	runtime.GC()
	statements, used := len(c.session.Statements()), cpu()
	time.AfterFunc(2*time.Second, program.Quit)
	_, err := program.Run()
	c.must(err)
	reportTime(b, cpu()-used, "cpu")
	b.ReportMetric(float64(messages.Load()), "messages")
	b.ReportMetric(float64(len(c.session.Statements())-statements), "statements")
}
