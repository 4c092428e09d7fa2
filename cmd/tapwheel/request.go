package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/words"
)

// readInput reads a file, or standard input for "-". It stops just past the
// size limit, which is enough for the content to be refused.
func readInput(cmd *cobra.Command, name string, limit int64) ([]byte, error) {
	input := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	return io.ReadAll(io.LimitReader(input, limit+1))
}

// payload is a request made from flags. The gateway checks it as it does any other.
type payload map[string]any

func (p payload) encode() []byte {
	text, _ := json.Marshal(p) // it holds only strings, numbers, booleans and times
	return text
}

// send submits a request, and shows its reply.
func (o *options) send(cmd *cobra.Command, verb api.Verb, payload []byte, describe func(api.Outcome)) error {
	client, err := o.client()
	if err != nil {
		return err
	}
	reply, err := client.Request(cmd.Context(), verb, payload)
	if err != nil {
		return err
	}
	return o.show(cmd, reply, describe)
}

// show prints a reply: as it came for --json, else through describe. A refusal is also an error.
func (o *options) show(cmd *cobra.Command, reply api.Reply, describe func(api.Outcome)) error {
	if o.json {
		printJSON(reply)
	} else if reply.OK {
		describe(*reply.Outcome)
	}
	printWarnings(cmd, reply.Warnings)
	if !reply.OK {
		return refused(reply.Error)
	}
	return nil
}

// printWarnings takes texts, or what has a phrase.
func printWarnings[T any](cmd *cobra.Command, warnings []T) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", words.Of(warning))
	}
}

func refused(err *api.Error) error { return fmt.Errorf("%w (%s)", err, err.Code) }
