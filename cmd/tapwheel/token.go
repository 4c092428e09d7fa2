package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/web"
)

func tokenCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "token",
		Short: "Print the token for the console and the HTTP API",
		Long:  "Print the token, which the gateway makes at its first start. To replace it, delete the\nfile \"token\" in the state folder, and restart the gateway.",
		Args:  cobra.NoArgs,
		RunE: using(o.located, func(_ *cobra.Command, cfg *config.Config, _ []string) error {
			token, err := web.ReadToken(cfg.StateDir)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return fmt.Errorf("there is no token in %s yet; the gateway makes it when it first starts with http.listen set, as it is by default", cfg.StateDir)
			case errors.Is(err, fs.ErrPermission):
				return fmt.Errorf("not allowed to read the token in %s; run this as the gateway's user, or join its group", cfg.StateDir)
			case err != nil:
				return err
			case o.json:
				return writeJSON(stdout, map[string]string{"token": token})
			}
			_, err = fmt.Fprintln(stdout, token)
			return err
		}),
	})
}
