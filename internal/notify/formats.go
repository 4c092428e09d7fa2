package notify

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/words"
)

// Format says how a destination wants its messages.
type Format string

// The formats. Plain is for programs, and the others for people.
const (
	Plain    Format = "plain"
	WeCom    Format = "wecom"
	DingTalk Format = "dingtalk"
	Feishu   Format = "feishu"
	Ntfy     Format = "ntfy"
	Slack    Format = "slack"
)

// Formats lists every format.
var Formats = []Format{Plain, WeCom, DingTalk, Feishu, Ntfy, Slack}

// Signs says that the format can use a destination's Secret.
func (f Format) Signs() bool { return f == DingTalk || f == Feishu }

// service is what a format for people needs.
type service struct {
	hosts []string
	wrap  func(text, secret string, now time.Time) post
	// verdict, if set, reads an answer whose status was a success, which may still be a refusal.
	verdict func(answer []byte) error
}

var services = map[Format]service{
	WeCom:    {[]string{"qyapi.weixin.qq.com"}, wrapWeCom, codeIn("errcode")},
	DingTalk: {[]string{"oapi.dingtalk.com"}, wrapDingTalk, codeIn("errcode")},
	Feishu:   {[]string{"open.feishu.cn", "open.larksuite.com"}, wrapFeishu, codeIn("code")},
	Ntfy:     {[]string{"ntfy.sh"}, wrapNtfy, nil},
	Slack:    {[]string{"hooks.slack.com"}, wrapSlack, nil},
}

func formatAt(host string) Format {
	for format, s := range services {
		if slices.Contains(s.hosts, host) {
			return format
		}
	}
	return Plain
}

type object = map[string]any

func jsonPost(body any) post {
	text, _ := json.Marshal(body) // this package's own types always marshal
	return post{contentType: "application/json; charset=utf-8", body: text}
}

func wrapWeCom(text, _ string, _ time.Time) post {
	return jsonPost(object{"msgtype": "text", "text": object{"content": text}})
}

// wrapDingTalk has WeCom's body. Its signature goes in the address, with the time in milliseconds.
func wrapDingTalk(text, secret string, now time.Time) post {
	p := wrapWeCom(text, "", now)
	if secret != "" {
		stamp := strconv.FormatInt(now.UnixMilli(), 10)
		p.query = url.Values{"timestamp": {stamp}, "sign": {sign(secret, stamp+"\n"+secret)}}
	}
	return p
}

// wrapFeishu signs nothing, with a key made of the time in seconds and the secret.
func wrapFeishu(text, secret string, now time.Time) post {
	body := object{"msg_type": "text", "content": object{"text": text}}
	if secret != "" {
		stamp := strconv.FormatInt(now.Unix(), 10)
		body["timestamp"], body["sign"] = stamp, sign(stamp+"\n"+secret, "")
	}
	return jsonPost(body)
}

func wrapNtfy(text, _ string, _ time.Time) post {
	return post{contentType: "text/plain; charset=utf-8", body: []byte(text)}
}

// wrapSlack escapes only &, since a digest has neither < nor >.
func wrapSlack(text, _ string, _ time.Time) post {
	return jsonPost(object{"text": strings.ReplaceAll(text, "&", "&amp;"), "mrkdwn": false})
}

func sign(key, message string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(message))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// advice is for the codes with which DingTalk and Feishu enforce a bot's security settings.
var advice = map[int]words.Kind{310000: "notify.security", 19021: "notify.signature", 19022: "notify.address", 19024: "notify.keyword"}

// codeIn takes only a code of 0 for success, so that a portal's page is none.
func codeIn(key string) func([]byte) error {
	return func(answer []byte) error {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(answer, &fields) // what is not an object has no code
		code, err := strconv.Atoi(string(fields[key]))
		switch {
		case err != nil:
			return words.Say("notify.no_code")
		case code != 0:
			return words.Say(cmp.Or(advice[code], "notify.code"), code)
		}
		return nil
	}
}
