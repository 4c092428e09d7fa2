package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapwheel/tapwheel/gateway"
	"github.com/tapwheel/tapwheel/internal/protocol"
)

// readRequest reads a file, or standard input for "-". It stops just past the
// size limit, which is enough for the request to be refused.
func readRequest(cmd *cobra.Command, name string) ([]byte, error) {
	input := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	return io.ReadAll(io.LimitReader(input, protocol.MaxBytes+1))
}

// send submits a request, and prints its reply: as it came for --json, else
// through describe. A refusal is also an error.
func (o *options) send(cmd *cobra.Command, verb gateway.Verb, payload []byte, describe func(io.Writer, gateway.Outcome) error) error {
	client, err := o.client()
	if err != nil {
		return err
	}
	reply, err := client.Request(cmd.Context(), verb, payload)
	if err != nil {
		return err
	}
	if o.json {
		err = writeJSON(cmd.OutOrStdout(), reply)
	} else if reply.OK {
		err = describe(cmd.OutOrStdout(), *reply.Outcome)
	}
	if !reply.OK {
		return refused(reply.Error)
	}
	return err
}

func refused(err *gateway.Error) error { return fmt.Errorf("%w (%s)", err, err.Code) }
