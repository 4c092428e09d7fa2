package api

import (
	"cmp"
	"net/http"

	"github.com/tapwheel/tapwheel/words"
)

// Code is the kind of a refusal.
type Code string

// The codes.
const (
	CodeInvalid     Code = "invalid"
	CodeStale       Code = "stale"
	CodeConflict    Code = "conflict"
	CodeExpired     Code = "expired"
	CodeLocked      Code = "locked"
	CodeForbidden   Code = "forbidden"
	CodeNotFound    Code = "not_found"
	CodeTooLarge    Code = "too_large"
	CodeUnavailable Code = "unavailable"
)

// HTTPStatus is the status of an answer that refuses with the code.
func (c Code) HTTPStatus() int {
	switch c {
	case CodeForbidden:
		return http.StatusForbidden
	case CodeNotFound:
		return http.StatusNotFound
	case CodeStale, CodeConflict, CodeExpired, CodeLocked:
		return http.StatusConflict
	case CodeTooLarge:
		return http.StatusRequestEntityTooLarge
	case CodeUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}

// Error says why a request was refused, and what to do about it.
type Error struct {
	Code    Code   `json:"code"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Cause is Message for every language. It does not cross the wire.
	Cause words.Phrase `json:"-"`
}

// Refuse builds an Error.
func Refuse(code Code, field string, cause words.Phrase) *Error {
	return &Error{Code: code, Field: field, Message: cause.String(), Cause: cause}
}

// Refusal is Refuse with a new phrase.
func Refusal(code Code, field string, kind words.Kind, args ...any) *Error {
	return Refuse(code, field, words.Say(kind, args...))
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// Phrase is the message, without the field.
func (e *Error) Phrase() words.Phrase { return cmp.Or(e.Cause, words.Verbatim(e.Message)) }

// In gives a copy whose message is in a language.
func (e *Error) In(language words.Language) *Error {
	if e == nil {
		return nil
	}
	return &Error{Code: e.Code, Field: e.Field, Message: e.Phrase().In(language), Cause: e.Cause}
}
