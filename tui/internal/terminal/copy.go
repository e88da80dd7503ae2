package terminal

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/aymanbagabas/go-osc52/v2"
)

// Copy puts text on the clipboard by OSC 52, which also works over SSH.
func Copy(ctx context.Context, w io.Writer, text string) error {
	inTmux := os.Getenv("TMUX") != ""
	if inTmux && tmuxCopy(ctx, text) == nil {
		return nil
	}
	sequence := osc52.New(text)
	all := sequence.String()
	switch term := os.Getenv("TERM"); {
	case inTmux || strings.HasPrefix(term, "tmux"): // Which of the two a tmux lets through depends on its options.
		all += sequence.Tmux().String()
	case os.Getenv("STY") != "":
		all = sequence.Screen().String()
	}
	_, err := io.WriteString(w, all) // In one write, so that no frame comes between.
	return err
}

// tmuxCopy has tmux send the sequence itself. With its default options it drops those of the programs inside it.
func tmuxCopy(ctx context.Context, text string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
	cmd.Stdin = strings.NewReader(text)
	return cmd.Run()
}
