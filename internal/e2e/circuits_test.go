package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

func TestACircuitsLoadAndPlanAreShown(t *testing.T) {
	t.Parallel()
	address := mqtttest.FreeAddr(t)
	b := webBox(t, address, "[ready]\nearliest = \"2h\"\n[circuits.east]\nmax_watts = 5000\nstagger = \"10ms\"\n")
	b.start()
	prints := func(words string, args ...string) {
		t.Helper()
		b.says(strings.ReplaceAll(words, " ", ""), args...)
	}
	first := connectDispenser(t, b.brokerURL, "a")
	for id, warmup := range map[string]string{"a": "30m", "b": "50m", "c": "80m", "d": "100m"} {
		b.cli("device", id, "--group", "g", "--circuit", "east", "--watts", "2000", "--warmup", warmup, "--name", "三楼饮水机 "+id)
	}
	b.refuses("with its unit", "device", "a", "--warmup", "40")
	prints(`spelt nearly like "east"`, "device", "e", "--circuit", "eats")
	b.cli("reload")
	b.awaitOutput("spelt nearly like")
	opening := time.Now().UTC().Add(6 * time.Hour)
	connectBackEnd(t, b.brokerURL).apply("schedule", fmt.Sprintf(`{"group":"g","ready":true,"windows":[{"days":"daily","on":%q,"off":%q}]}`,
		opening.Format("15:04"), opening.Add(time.Hour).Format("15:04")))
	for _, id := range []string{"a", "b", "c"} {
		b.cli("on", id, "--for", "1h")
	}
	first.await(devices.On)

	prints("it waits for 2000 W on circuit east, where 4000 of 5000 W are in use (a, b)", "why", "c")
	prints("east     4        4000   5000   a, b     c", "circuits")
	prints("LATE by 10 minutes", "circuits")
	late := ""
	for _, id := range []string{"a", "b", "c", "d"} {
		late += b.cli("preview", "--device", id, "--days", "3")
	}
	if strings.Count(late, "LATE by 10 minutes") < 2 {
		t.Errorf("no preview shows the lateness on its later days:\n%s", late)
	}
	prints("cannot be hot in time", "status")

	page := openBrowser(t, "zh-CN")
	page.signIn("http://"+address, strings.TrimSpace(b.cli("token")))
	page.visit("circuits")
	page.sees(".circuit", "4,000 W，上限 5,000 W", "排队中", "来不及", "三楼饮水机 d")
	page.sees(".circuit", "eats", "拼写相近")
	page.visit("device?device=c")
	page.sees("main", "等待回路余量", "已用 4000 W", "1h20m")
}
