package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapwheel/tapwheel/internal/broker"
	"github.com/tapwheel/tapwheel/internal/config"
)

const maxPasswordInput = 1024

func passwordCommand(*options) *cobra.Command {
	var login broker.Login
	var generate, shared bool
	cmd := &cobra.Command{
		Use:   "password NAME",
		Short: "Make a login for the embedded broker",
		Long: `Print a login to add to the configuration. The password is asked for, or read
from standard input, or generated. Only its hash is in the output; a generated
password is shown once, on standard error. To change a password, replace the
login's old section.`,
		Example: `  tapwheel password lobby-1 --device lobby-1 --generate
  tapwheel password plug-7 --topic '+/tasmota_A1B2C3/#' --generate
  tapwheel password plugs --shared --generate
  tapwheel password office --role backend`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The flags are checked with a generated password, before anyone types one.
			generated, hash, err := broker.NewPassword()
			if err != nil {
				return err
			}
			login.PasswordHash = hash
			if cmd.Flags().Changed("device") && login.Device == "" {
				return usagef("--device is empty; give an id, or leave it out")
			}
			if _, err := config.LoginTOML(args[0], login); err != nil {
				return usageError{err}
			}
			if login.Shared() && !shared {
				return usagef("say what the login is for: --device ID, --topic FILTER, --role backend, or --shared for one that can report as any plug")
			}
			if shared && !login.Shared() {
				return usagef("--shared is for any plug, so it cannot go with --device, --topic or --role backend")
			}
			if generate {
				fmt.Fprintf(cmd.ErrOrStderr(), "Password for %s: %s\n", args[0], generated)
			} else if login.PasswordHash, err = hashChosenPassword(cmd.ErrOrStderr()); err != nil {
				return err
			}
			section, err := config.LoginTOML(args[0], login)
			if err == nil {
				_, err = fmt.Fprint(stdout, "\n", section) // the file it joins may lack a last newline
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&generate, "generate", false, "make a random password, which is also the quickest to check")
	cmd.Flags().BoolVar(&shared, "shared", false, "make a login that any plug may use; it cannot publish commands")
	cmd.Flags().StringVar((*string)(&login.Role), "role", string(broker.RoleDevice), "`ROLE`: device or backend")
	cmd.Flags().StringVar((*string)(&login.Device), "device", "", "narrow the login to the native device with this `ID`")
	cmd.Flags().StringArrayVar(&login.Topics, "topic", nil, "narrow the login to a plug's own topic `FILTER`; may be repeated")
	return cmd
}

func hashChosenPassword(prompts io.Writer) (string, error) {
	var input []byte
	var err error
	if term.IsTerminal(int(os.Stdin.Fd())) {
		input, err = askTwice(prompts)
	} else {
		input, err = io.ReadAll(io.LimitReader(os.Stdin, maxPasswordInput))
	}
	if err != nil {
		return "", err
	}
	password, err := config.PasswordIn(string(input))
	if err != nil {
		return "", errors.New("give the password as one line of UTF-8, or use --generate")
	}
	return broker.HashPassword(password)
}

func askTwice(prompts io.Writer) (password []byte, err error) {
	var typed [2][]byte
	for i, prompt := range []string{"Password: ", "Again: "} {
		fmt.Fprint(prompts, prompt)
		typed[i], err = term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(prompts)
		if err != nil {
			return nil, err
		}
	}
	if string(typed[0]) != string(typed[1]) {
		return nil, errors.New("the two passwords differ; try again")
	}
	return typed[0], nil
}
