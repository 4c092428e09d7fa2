package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func init() { subcommands = append(subcommands, manualCommand) }

const manualColumns = 72

const manualEnd = `.SH FILES
.TP
.I /etc/tapwheel/config.toml
The configuration. Root and members of the group tapwheel can read it, and use the commands.
.TP
.I /var/lib/tapwheel
The service's database and control socket.
.TP
.I /usr/share/doc/tapwheel
The full documentation.
.SH EXIT STATUS
0 if done, 1 if refused or failed, 2 for wrong usage.
.SH SEE ALSO
.BR systemctl (1),
.BR journalctl (1),
.BR mosquitto_pub (1)
`

// manualCommand is for packaging. The page comes from the help texts, so the two cannot differ.
func manualCommand(*options) *cobra.Command {
	return &cobra.Command{
		Use: "manual", Short: "Print the man page", Hidden: true, Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprint(stdout, manual(cmd.Root())) },
	}
}

func manual(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH TAPWHEEL 1 \"\" \"tapwheel %s\"\n.ad l\n.nh\n", roff(root.Version))
	fmt.Fprintf(&page, ".SH NAME\ntapwheel \\- %s\n", roff(root.Short))
	page.WriteString(".SH SYNOPSIS\n.B tapwheel\n.I COMMAND\n[flags]\n.SH OPTIONS\n")
	writeVerbatim(&page, root.LocalFlags().FlagUsagesWrapped(manualColumns))
	page.WriteString(".SH EXAMPLES\n")
	writeVerbatim(&page, root.Example)
	page.WriteString(".SH COMMANDS\n")
	writeManualCommands(&page, root)
	return page.String() + manualEnd
}

func writeManualCommands(page *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		fmt.Fprintf(page, ".SS %s\n", roff(cmd.UseLine()))
		if cmd.Name() == "completion" { // cobra's own, whose long help is for setting up by hand
			page.WriteString("Print the completion script for bash, zsh, fish or powershell.\n")
			continue
		}
		fmt.Fprintln(page, roff(cmp.Or(cmd.Long, cmd.Short+".")))
		writeVerbatim(page, cmd.LocalFlags().FlagUsagesWrapped(manualColumns))
		writeVerbatim(page, cmd.Example)
		writeManualCommands(page, cmd)
	}
}

func writeVerbatim(page *strings.Builder, text string) {
	if text != "" {
		fmt.Fprintf(page, ".PP\n.nf\n%s\n.fi\n", roff(strings.TrimRight(text, "\n")))
	}
}

// roff keeps text from being read as markup, and its ASCII from being typeset, so that examples can be pasted.
func roff(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, `"`, `\(dq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, ".", `\&.`).Replace(text)
}
