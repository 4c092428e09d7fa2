package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapwheel/tapwheel/internal/bom"
	"github.com/tapwheel/tapwheel/store"
	"github.com/tapwheel/tapwheel/words"
)

const (
	tokenFile = "token"
	// tokenMode lets the service's group read it.
	tokenMode = 0o640
	// minToken keeps a file that was emptied or cut short from letting anyone in.
	minToken = 20
)

// ReadToken gives the token of the gateway on a state folder.
func ReadToken(stateDir string) (string, error) {
	path := filepath.Join(stateDir, tokenFile)
	content, err := os.ReadFile(path)
	token := strings.TrimSpace(string(bom.Decode(content)))
	if err == nil && (len(token) < minToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })) {
		return "", words.Say("http.bad_token_file", path, minToken)
	}
	return token, err
}

// EnsureToken is ReadToken, but makes a token if there is none.
func EnsureToken(stateDir string) (string, error) {
	token, err := ReadToken(stateDir)
	if !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token = rand.Text()
	return token, store.WriteFile(filepath.Join(stateDir, tokenFile), []byte(token+"\n"), tokenMode)
}

// secret is compared as a digest, so that the time taken tells nothing of its text or length.
type secret [sha256.Size]byte

func secretOf(text string) secret { return sha256.Sum256([]byte(text)) }

func (s secret) is(text string) bool {
	given := secretOf(text)
	return subtle.ConstantTimeCompare(s[:], given[:]) == 1
}
