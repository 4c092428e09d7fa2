package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tapwheel/tapwheel/devices"
)

// optional has the sections that switching does not need.
var optional = []string{"cloud", "http", "home_assistant", "notify", "heartbeat"}

// maxSetAside bounds the sections that are tried one by one.
const maxSetAside = 2 * maxDestinations

// LoadToRun is Load for a gateway that is starting. It leaves out each section
// that has a mistake and that switching does not need: see Config.Mistakes.
func LoadToRun(path string) (*Config, error) { return thisHost.load(path, decodeAround) }

// RequestsOff says that requests may come through no broker, since [cloud] was left out.
func (c *Config) RequestsOff() bool { return c.Mistakes["cloud"] != nil }

func (c *Config) leaveOut(section string, mistake error) {
	if c.Mistakes == nil {
		c.Mistakes = map[string]error{}
	}
	if c.Mistakes[section] == nil {
		c.Mistakes[section] = mistake
	}
}

// resolveOptional gives a section with a mistake no default, which might let in more than it did.
func (c *Config) resolveOptional(f file) {
	var err error
	if c.Cloud, err = resolveCloud(c.Path, f); err != nil {
		c.leaveOut("cloud", err)
	}
	if c.RequestsOff() {
		c.Cloud = new(Cloud) // so that the local broker does not stand in for it
	}
	if err := c.resolveHomeAssistant(f.HomeAssistant); err != nil {
		c.leaveOut("home_assistant", err)
	}
	if c.HTTP, err = f.HTTP.resolve(c.Path); err != nil {
		c.leaveOut("http", fmt.Errorf("http.%w", err))
	}
	if c.Mistakes["http"] != nil {
		c.HTTP = HTTP{}
	}
	c.resolveNotifications(f)
}

// decodeAround is decode without the optional sections that it would refuse.
// It goes by lines, since such a section need not be TOML.
func decodeAround(text string) (file, error) {
	f, refusal := decode(text)
	f.lenient = true
	lines := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
	sections := optionalLines(lines)
	if refusal == nil || len(sections) > maxSetAside {
		return f, refusal
	}
	mistakes := map[string]error{}
	for section, numbers := range sections {
		alone := make([]string, len(lines)) // so that an error has the file's line number
		for _, n := range numbers {
			alone[n] = lines[n]
		}
		_, err := decode(strings.Join(alone, "\n") + "\n")
		if err == nil || slices.ContainsFunc(alone, isStray) {
			continue
		}
		mistakes[section] = err
		for _, n := range numbers {
			lines[n] = ""
		}
	}
	f, err := decode(strings.Join(lines, "\n") + "\n")
	f.lenient, f.setAside = true, mistakes
	return f, err
}

var (
	// pathAtStart finds the first two parts of a line's key or header.
	pathAtStart = regexp.MustCompile(`^[\s\[]*["']?(\w+)["']?\s*(?:\.\s*("[^"]*"|'[^']*'|[^\s.=\]]*))?`)
	// brokenHeader is one that has lost its opening bracket, or has another character for it.
	brokenHeader = regexp.MustCompile(`^\s*([^\s\["'#=][^=#]*[\]］】]|[［【].*)\s*(#.*)?$`)
)

// optionalLines gives the numbers of each optional section's lines.
func optionalLines(lines []string) map[string][]int {
	sections, section, atTop := map[string][]int{}, "", true
	for n, line := range lines {
		if isHeader := strings.HasPrefix(strings.TrimSpace(line), "["); isHeader || atTop {
			section, atTop = sectionOf(line), !isHeader
		}
		if section != "" {
			sections[section] = append(sections[section], n)
		}
	}
	return sections
}

// sectionOf is "" unless a header, or a key above the first, starts with an optional section.
func sectionOf(line string) string {
	path := pathAtStart.FindStringSubmatch(line)
	if path == nil || !slices.Contains(optional, strings.ToLower(path[1])) {
		return ""
	}
	section, name := strings.ToLower(path[1]), strings.Trim(path[2], `"'`)
	if section == "notify" && devices.CheckName(name) == nil {
		return notifyPrefix + name
	}
	return section
}

// isStray says that a line seems meant for a section that switching needs. To
// start without it might be to switch in the wrong zone, or from an empty database.
func isStray(line string) bool {
	if brokenHeader.MatchString(line) {
		return true
	}
	path := pathAtStart.FindStringSubmatch(line)
	if path == nil || sectionOf(line) != "" || !strings.Contains(line, "=") {
		return false
	}
	name := strings.ToLower(path[1])
	if _, atTop := rootKey.find([]string{name}); atTop {
		return true
	}
	homes := rootKey.tablesWith(name)
	return len(homes) > 0 && !slices.ContainsFunc(homes, func(home string) bool { return sectionOf(home) != "" })
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
