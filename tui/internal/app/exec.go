package app

import (
	"os/exec"

	tea "github.com/charmbracelet/bubbletea"
)

// Suspend gives the terminal to a program, and calls done under Update when that has ended.
func (a *App) Suspend(program *exec.Cmd, done func(error)) {
	a.pending++
	a.Queue(a.Exec(program, func(err error) tea.Msg {
		return Reply(func() {
			a.pending--
			done(err)
		})
	}))
}
