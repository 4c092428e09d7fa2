package broker

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"

	"golang.org/x/crypto/bcrypt"
)

const (
	minPasswordBytes = 8
	maxPasswordBytes = 72 // bcrypt reads no more
	maxCost          = 14
)

var bcryptHash = regexp.MustCompile(`^\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}$`)

// NewPassword makes a password of 130 random bits, and its hash. Such a
// password cannot be guessed, so the hash has the lowest cost: a building full
// of devices logs in quickly after a power cut.
func NewPassword() (password, hash string, err error) {
	password = rand.Text()
	sum, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	return password, string(sum), err
}

// HashPassword hashes a password that a person chose.
func HashPassword(password string) (string, error) {
	if len(password) < minPasswordBytes || len(password) > maxPasswordBytes {
		return "", fmt.Errorf("the password must have %d to %d bytes", minPasswordBytes, maxPasswordBytes)
	}
	sum, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(sum), err
}

// CheckHash reports why text is no use as a hash. It never quotes the text,
// which may be the password itself.
func CheckHash(text string) error {
	cost, err := bcrypt.Cost([]byte(text))
	if err != nil || !bcryptHash.MatchString(text) {
		return errors.New(`is not a whole bcrypt hash; make one with "tapwheel password"`)
	}
	if cost > maxCost {
		return fmt.Errorf("has cost %d, which makes each login take seconds; use at most %d", cost, maxCost)
	}
	return nil
}
