package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/config"
	"github.com/tapwheel/tapwheel/internal/control"
	"github.com/tapwheel/tapwheel/internal/people"
	"github.com/tapwheel/tapwheel/internal/service"
	"github.com/tapwheel/tapwheel/internal/setup"
	"github.com/tapwheel/tapwheel/words"
)

func userCommand(o *options) *cobra.Command {
	return group("user", "Add, list and remove the people who may use the console and the API",
		userAddCommand(o), userListCommand(o), userRemoveCommand(o))
}

func userAddCommand(o *options) *cobra.Command {
	var asked service.Invitation
	var groups []string
	cmd := &cobra.Command{
		Use:   "add NAME --role ROLE",
		Short: "Print a person's sign-in link and its QR code, or a token",
		Long: `Add a person, and print a sign-in link that is good once and for a day. A viewer reads.
An operator also overrides, locks and unlocks. An admin does everything.
Run it again with the same role and groups for another link or token.`,
		Example: "  tapwheel user add 'Ann Lee' --role operator --group east\n  tapwheel user add dashboard --role viewer --token",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			asked.Name = args[0]
			for _, group := range groups {
				asked.Groups = append(asked.Groups, devices.GroupName(group))
			}
			if _, refusal := asked.Checked(); refusal != nil {
				return usagef("%s", refusal.Message)
			}
			cfg, err := o.located()
			if err != nil {
				return err
			}
			if asked.URL == "" && !asked.Token {
				if asked.URL, err = linkBase(cfg.HTTP); err != nil {
					return err
				}
			}
			invited, err := clientOf(cfg).Invite(cmd.Context(), asked)
			if err != nil {
				return err
			}
			printWarnings(cmd, invited.Warnings)
			switch invited.QR = nil; {
			case o.json:
				return writeJSON(stdout, invited)
			case asked.Token:
				_, err = fmt.Fprintln(stdout, invited.Token)
				return err
			}
			return printLink(asked.Name, invited.Link)
		},
	}
	cmd.Flags().StringVar((*string)(&asked.Role), "role", "", "`ROLE`: viewer, operator or admin")
	cmd.Flags().StringArrayVar(&groups, "group", nil, "let an operator switch only this `GROUP`; may be repeated")
	cmd.Flags().BoolVar(&asked.Token, "token", false, "print only a bearer token for the HTTP API")
	cmd.Flags().StringVar(&asked.URL, "url", "", "the console's `URL` as the person reaches it (default: from http.listen)")
	return o.withJSON(cmd)
}

// linkBase gives the console's URL for a link.
func linkBase(h config.HTTP) (string, error) {
	listen, err := netip.ParseAddrPort(h.Listen)
	if err != nil {
		return "", errors.New("the console is off, so a link would lead nowhere; set http.listen")
	}
	host := listen.Addr()
	if host.IsUnspecified() {
		host = netip.MustParseAddr(cmp.Or(setup.NetworkAddress(), "127.0.0.1"))
	}
	scheme := "http://"
	if h.UsesTLS() {
		scheme = "https://"
	}
	return scheme + netip.AddrPortFrom(host, listen.Port()).String(), nil
}

func printLink(name, link string) error {
	qr, err := people.QR(link)
	if err != nil {
		return err
	}
	code := qr.ToSmallString(false) // for light letters on a dark ground
	if term.IsTerminal(int(os.Stdout.Fd())) {
		// White on black, since some cameras cannot read the inverse that a light terminal would show.
		var coloured strings.Builder
		for line := range strings.Lines(code) {
			coloured.WriteString("\x1b[97;40m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
		}
		code = coloured.String()
	}
	_, err = fmt.Fprintf(stdout, "%s\nScan the code, or open this link, to sign in as %s. It works once, within a day:\n%s\n", code, name, link)
	return err
}

func userListCommand(o *options) *cobra.Command {
	return o.withJSON(&cobra.Command{
		Use:   "list",
		Short: "List the people, their roles and their sign-ins",
		Args:  cobra.NoArgs,
		RunE: using(o.located, func(cmd *cobra.Command, cfg *config.Config, _ []string) error {
			all, err := clientOf(cfg).People(cmd.Context(), cfg.Zone)
			if err != nil {
				return err
			}
			if o.json {
				return writeJSON(stdout, all)
			}
			rows := [][]string{{"NAME", "ROLE", "GROUPS", "SIGN-INS", "TOKENS", "LAST USED", "LINK UNTIL"}}
			for _, p := range all {
				rows = append(rows, []string{
					p.Name, string(p.Role), cmp.Or(words.List(p.Groups, ", "), unknown), strconv.Itoa(p.SignIns), strconv.Itoa(p.Tokens),
					formatIfSet(p.Used, time.DateOnly), formatIfSet(p.LinkUntil, "Mon 15:04"),
				})
			}
			return writeTable(stdout, rows)
		}),
	})
}

func formatIfSet(t time.Time, layout string) string {
	if t.IsZero() {
		return unknown
	}
	return t.Format(layout)
}

func userRemoveCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "End a person's sign-ins, tokens and link at once",
		Args:  cobra.ExactArgs(1),
		RunE: using(o.client, func(cmd *cobra.Command, client control.Client, args []string) error {
			if err := client.RemovePerson(cmd.Context(), args[0]); err != nil {
				return err
			}
			cmd.PrintErrln("removed", args[0])
			return nil
		}),
	}
}
