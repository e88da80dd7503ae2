package cli

import (
	"context"
	"errors"

	"github.com/stagelift/stagelift/tui"
)

// console opens the full-screen view. It signs in only once its first frame is up.
func (a *app) console(ctx context.Context, o tui.Options) error {
	o.Connections, o.Home = connectionNames(), home()
	if o.Connect == nil {
		o.Connect = a.connectTo
	}
	err := runConsole(ctx, o)
	return errors.Join(err, ctx.Err())
}
