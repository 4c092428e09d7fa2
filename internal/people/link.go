package people

import (
	"net/url"

	qrcode "github.com/skip2/go-qrcode"

	"github.com/tapwheel/tapwheel/gateway/api"
)

// maxConsoleURL keeps a link within what a QR code holds.
const maxConsoleURL = 300

// ConsoleURL checks the address at which a person reaches the console, and gives it with no path.
func ConsoleURL(text string) (string, *api.Error) {
	u, err := url.Parse(text)
	if err != nil || len(text) > maxConsoleURL || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || len(u.Path) > 1 {
		return "", api.Refusal(api.CodeInvalid, "url", "people.bad_url")
	}
	return u.Scheme + "://" + u.Host, nil
}

// Link has the code as its fragment, which a browser sends to no server: not
// for a preview, and not in a Referer. The sign-in page posts it.
func Link(consoleURL, code string) string { return consoleURL + "/signin#code=" + code }

// QR gives a link's QR code.
func QR(link string) (*qrcode.QRCode, error) { return qrcode.New(link, qrcode.Medium) }
