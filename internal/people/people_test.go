package people

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

const shared = "THE-GATEWAYS-OWN-TOKEN"

var (
	start = time.Date(2026, 9, 1, 8, 0, 0, 0, time.UTC)
	wang  = Person{Name: "王师傅", Role: Operator, Groups: []devices.GroupName{"east"}}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isIn(r *Registry, secret string, now time.Time) bool {
	_, in := r.SignedIn(secret, shared, now)
	return in
}

func hasToken(r *Registry, secret string) bool {
	_, in := r.Bearer(secret, start)
	return in
}

// breakDisk makes writes fail, for root too.
func breakDisk(r *Registry) (mend func()) {
	lock := filepath.Join(r.dir, lockName)
	must(0, errors.Join(os.Remove(lock), os.Symlink("elsewhere", lock)))
	return func() { must(0, os.Remove(lock)) }
}

func TestALinkWorksOnceAndForADay(t *testing.T) {
	dir := t.TempDir()
	r := Open(dir)
	replaced, code := must(r.Invite(wang, start)), must(r.Invite(wang, start))
	for secret, at := range map[string][]time.Time{replaced: {start}, "": {start}, code: {start.Add(LinkLife), time.Unix(0, 0)}} {
		for _, now := range at {
			if _, err := r.SignIn(secret, now); !errors.Is(err, ErrUnknown) {
				t.Errorf("%q at %v gave %v", secret, now, err)
			}
		}
	}
	if isIn(r, code, start) || hasToken(r, code) {
		t.Error("a link's code works as a sign-in or a token")
	}
	var uses atomic.Int32
	var racing sync.WaitGroup
	for range 4 {
		racing.Go(func() {
			if _, err := Open(dir).SignIn(code, start.Add(LinkLife-time.Second)); err == nil {
				uses.Add(1)
			}
		})
	}
	if racing.Wait(); uses.Load() != 1 {
		t.Errorf("the link was used %d times", uses.Load())
	}
}

func TestASignInOutlivesRestartsAndEndsUnusedAtAWriteADay(t *testing.T) {
	dir := t.TempDir()
	r := Open(dir)
	code, bearer := must(r.Invite(wang, start)), must(r.NewToken(wang, start))
	secret, sharedSecret := must(r.SignIn(code, start)), r.SignInShared(shared, start)
	stored := func() string { return string(must(os.ReadFile(r.path()))) }
	before := stored()
	for _, text := range []string{code, bearer, secret, sharedSecret, shared} {
		if strings.Contains(before, text) {
			t.Errorf("the file has the secret %s", text)
		}
	}
	for hour := range 24 {
		if !isIn(r, secret, start.Add(time.Duration(hour)*time.Hour)) || stored() != before {
			t.Fatalf("after %d hours it had ended, or was written again", hour)
		}
	}
	last := start.Add(2 * (SignInLife - time.Hour))
	for _, now := range []time.Time{start.Add(SignInLife - time.Hour), time.Unix(0, 0), last} {
		if p, in := Open(dir).SignedIn(secret, shared, now); !in || p.Name != wang.Name || len(p.Groups) != 1 {
			t.Errorf("at %v: got %v, %v", now, p, in)
		}
	}
	if isIn(r, secret, last.Add(SignInLife)) || isIn(r, bearer, start) || hasToken(r, secret) {
		t.Error("an unused sign-in goes on, or one kind of secret works as another")
	}
	if _, in := r.SignedIn(sharedSecret, "A-NEW-TOKEN", start); in || !isIn(Open(dir), sharedSecret, start) {
		t.Error("a sign-in by the gateway's token does not last as long as that token")
	}
}

func TestRemovalEndsEverythingAndANamesakeInheritsNothing(t *testing.T) {
	dir := t.TempDir()
	running := Open(dir)
	ann := Person{Name: "Ann Lee", Role: Admin}
	secret := must(running.SignIn(must(Open(dir).Invite(ann, start)), start))
	code, bearer, others := must(running.Invite(ann, start)), must(running.NewToken(ann, start)), must(running.NewToken(wang, start))
	if l := must(running.List(start))[0]; l.SignIns != 1 || l.Tokens != 1 || !l.LinkUntil.Equal(start.Add(day)) || !hasToken(running, bearer) {
		t.Errorf("listed %+v", l)
	}
	must(0, Open(dir).Remove(" ann  lee"))
	if _, err := running.InviteAgain(ann, start); err == nil {
		t.Error("a new link brought her back")
	}
	must(running.NewToken(ann, start))
	if _, err := running.SignIn(code, start); err == nil || isIn(running, secret, start) || hasToken(running, bearer) || !hasToken(running, others) {
		t.Error("the wrong secrets work")
	}
}

func TestAFailingDiskKeepsNobodyInAndUsesUpNoLink(t *testing.T) {
	r := Open(t.TempDir())
	bearer, code := must(r.NewToken(wang, start)), must(r.Invite(Person{Name: "ann", Role: Viewer}, start))
	mend := breakDisk(r)
	if err := r.Remove(wang.Name); err == nil || !strings.Contains(err.Error(), "restart") || hasToken(r, bearer) {
		t.Errorf("the removal gave %v, and the token works: %v", err, hasToken(r, bearer))
	}
	if _, err := r.SignIn(code, start); err == nil || errors.Is(err, ErrUnknown) {
		t.Errorf("the link gave %v", err)
	}
	secret := r.SignInShared(shared, start)
	if !isIn(r, secret, start) {
		t.Error("the gateway's token cannot sign in")
	}
	mend()
	isIn(r, secret, start.Add(retryEvery))
	if restarted := Open(r.dir); hasToken(restarted, bearer) || !isIn(restarted, secret, start) {
		t.Error("the edits were not stored once the disk recovered")
	}
	must(r.SignIn(code, start))
}

func TestADamagedFileIsKeptAndLetsInOnlyTheGatewaysToken(t *testing.T) {
	r := Open(t.TempDir())
	bearer := must(r.NewToken(wang, start))
	must(0, os.Truncate(r.path(), 40))
	if _, err := r.Invite(wang, start); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
	if hasToken(r, bearer) || !isIn(r, r.SignInShared(shared, start), start) || must(os.Stat(r.path())).Size() != 40 {
		t.Error("the wrong secrets work, or the file was replaced")
	}
}

func TestRefusals(t *testing.T) {
	r := Open(t.TempDir())
	for range maxKeys {
		must(r.NewToken(wang, start))
	}
	for want, all := range map[string][]Person{
		"invalid name":   {{Name: " ", Role: Admin}, {Name: "a\x1b[2J", Role: Admin}, {Name: strings.Repeat("a", 65), Role: Admin}},
		"invalid role":   {{Name: "a"}, {Name: "a", Role: "root"}},
		"invalid group":  {{Name: "a", Role: Admin, Groups: wang.Groups}, {Name: "a", Role: Operator, Groups: []devices.GroupName{""}}},
		"conflict name":  {{Name: wang.Name, Role: Admin}, {Name: wang.Name, Role: Operator}},
		"too_large name": {wang},
	} {
		for _, p := range all {
			_, err := r.NewToken(p, start)
			if refusal, _ := errors.AsType[*api.Error](err); refusal == nil || fmt.Sprint(refusal.Code, " ", refusal.Field) != want {
				t.Errorf("%+v gave %v, want %s", p, err, want)
			}
		}
	}
}

func TestTheLeastUsedSignInMakesRoom(t *testing.T) {
	r := Open(t.TempDir())
	bearer := must(r.NewToken(wang, start))
	var secrets []string
	for i := range maxKeys + 1 {
		secrets = append(secrets, must(r.SignIn(bearer, start.Add(time.Duration(i)))))
	}
	if isIn(r, secrets[0], start) || !isIn(r, secrets[1], start) {
		t.Error("the wrong sign-in ended")
	}
}
