package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/setup"
)

func setupCommand(o *options) *cobra.Command {
	var given setup.Choices
	var yes bool
	var passwords string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Set up the broker, its logins and the console",
		Long: `Ask for whatever the flags leave open; write the configuration, Mosquitto's files,
the logins and the console's certificate; and restart the services. It asks before
it changes anything that it did not write, and is safe to run again.

With --config naming a file of your own, everything goes beside that file, and no
service is touched.`,
		Example: `  sudo tapwheel setup
  sudo tapwheel setup --id site-1 --timezone Asia/Shanghai --yes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, err := setup.HostOf(o.configFile)
			if err != nil {
				return err
			}
			plan, err := setup.Open(host)
			if err != nil {
				return err
			}
			if given.Passwords, err = readPasswords(passwords); err != nil {
				return err
			}
			person := asker{out: cmd.ErrOrStderr()}
			if !yes && term.IsTerminal(int(os.Stdin.Fd())) {
				person.in = bufio.NewScanner(os.Stdin)
			}
			if err := plan.Choose(person.complete(given, plan.Defaults())); err != nil {
				return err
			}
			if plan.CutsOffPlugs {
				if err := checkNothingIsOn(cmd.Context(), plan.Config); err != nil {
					return err
				}
			}
			if err := plan.CheckInstalled(); err != nil {
				return err
			}
			if len(plan.Questions) > 0 {
				cmd.PrintErrf("This will:\n- %s\n", strings.Join(plan.Questions, "\n- "))
				if !yes && !strings.HasPrefix(strings.ToLower(person.ask("Go ahead?", "no")), "y") {
					return errors.New("nothing was changed; to agree, answer yes or give --yes")
				}
			}
			if err := plan.Apply(); err != nil {
				return err
			}
			if _, err = fmt.Fprintln(stdout, plan.Summary()); err != nil || plan.ConsoleURL == "" {
				return err
			}
			admin := service.Invitation{Person: people.Person{Name: "admin", Role: people.Admin}, URL: plan.ConsoleURL}
			invited, err := clientOf(plan.Config).Invite(cmd.Context(), admin)
			if err != nil {
				return err
			}
			return printLink(admin.Name, invited.Link)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.ID, "id", "", "the site's `ID`, which starts its topics")
	flags.StringVar(&given.Timezone, "timezone", "", "the site's `ZONE`, such as Asia/Shanghai")
	flags.StringVar((*string)(&given.Broker), "broker", "", "`BROKER`: mosquitto, embedded, or the URL of one that you look after")
	flags.StringVar(&given.Address, "address", "", "the IP address or `HOST` name at which plugs and phones reach this box")
	flags.TextVar(&given.Listen, "listen", netip.AddrPort{}, "the broker's `IP:PORT`; the console takes the same IP (default 0.0.0.0:1883)")
	flags.StringVar(&given.Username, "username", "", "the gateway's user `NAME` at a broker that is given by URL")
	flags.Func("password-file", "the `FILE` that holds that user's password", func(path string) (err error) {
		given.PasswordFile, err = filepath.Abs(path)
		return err
	})
	flags.StringVar(&passwords, "passwords", "", "keep the embedded broker's logins that this `FILE` lists, as lines of NAME PASSWORD")
	flags.BoolVar(&yes, "yes", false, "ask nothing: take the defaults, and agree to every change")
	return cmd
}

// asker puts questions to a person. With no input, every answer is the default.
type asker struct {
	in  *bufio.Scanner
	out io.Writer
}

func (a asker) ask(question, fallback string) string {
	if a.in == nil {
		return fallback
	}
	fmt.Fprintf(a.out, "%s [%s] ", question, fallback)
	a.in.Scan()
	return cmp.Or(strings.TrimSpace(a.in.Text()), fallback)
}

// complete asks for what the flags left open.
func (a asker) complete(c, defaults setup.Choices) setup.Choices {
	fill := func(answer *string, question, fallback string) {
		if *answer == "" {
			*answer = a.ask(question, fallback)
		}
	}
	c.Listen = cmp.Or(c.Listen, defaults.Listen)
	fill(&c.ID, "The site's id?", defaults.ID)
	fill(&c.Timezone, "Its time zone, such as Asia/Shanghai?", defaults.Timezone)
	fill((*string)(&c.Broker), "The broker: mosquitto, embedded, or a URL?", string(defaults.Broker))
	if c.Listen.Addr().IsUnspecified() {
		fill(&c.Address, "This box's fixed address, for plugs and phones?", defaults.Address)
	}
	return c
}

func readPasswords(path string) (map[string]string, error) {
	if path == "" {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	passwords := map[string]string{}
	for i, line := range strings.Split(bom.Decode(string(content)), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, password, ok := strings.Cut(strings.TrimSuffix(line, "\r"), " ")
		if !ok {
			return nil, fmt.Errorf("%s: line %d is not a name, a space and a password", path, i+1)
		}
		passwords[name] = password
	}
	return passwords, nil
}

// checkNothingIsOn keeps a heater from being cut off from its gateway while it
// is on. A gateway that is not running has left them so already.
func checkNothingIsOn(ctx context.Context, cfg *config.Config) error {
	status, _ := clientOf(cfg).Status(ctx)
	var on []string
	for _, d := range status.Devices {
		if d.Reported == devices.On {
			on = append(on, string(d.Device))
		}
	}
	if len(on) > 0 {
		return fmt.Errorf("these are on, and would stay on until given the new login or address: %s; first switch them off with \"tapwheel off\"", strings.Join(on, ", "))
	}
	return nil
}
