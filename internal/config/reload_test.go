package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// The broker would refuse this too, but only after the gateway had acted on the rest of the file.
func TestReloadRefusesTurningOnTheEmbeddedBrokersTLS(t *testing.T) {
	identity := mqtttest.NewAuthority(t).Issue()
	files := fmt.Sprintf("cert_file = %q\nkey_file = %q\n", identity.CertFile, identity.KeyFile)
	for local, refused := range map[string]bool{"[local]\n": true, "[local]\nurl = 'mqtts://127.0.0.1'\n": false} {
		c := mustLoad(t, site+local)
		write(t, c.Path, site+local+files)
		if _, err := c.Reload(); (err != nil) != refused || (refused && !strings.Contains(err.Error(), "needs a restart")) {
			t.Errorf("%q: got %v", local, err)
		}
	}
}
