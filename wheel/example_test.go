package wheel_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tapwheel/tapwheel/wheel"
)

func ExampleScheduler() {
	s, err := wheel.NewScheduler(wheel.Options{})
	if err != nil {
		log.Fatal(err)
	}
	timeout, err := s.After(time.Hour, func() { fmt.Println("timed out") })
	if err != nil {
		log.Fatal(err)
	}
	done := make(chan struct{})
	_, err = s.After(5*time.Millisecond, func() {
		fmt.Println("answered; timeout cancelled:", s.Cancel(timeout))
		close(done)
	})
	if err != nil {
		log.Fatal(err)
	}
	<-done
	fmt.Println("never fired:", len(s.Stop()))
	// Output:
	// answered; timeout cancelled: true
	// never fired: 0
}

// A retry that backs off.
func ExampleScheduler_Repeat() {
	s, err := wheel.NewScheduler(wheel.Options{Workers: 4})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Stop()

	done := make(chan struct{})
	attempt := 0
	_, err = s.Repeat(0, func() (time.Duration, bool) {
		attempt++
		fmt.Println("attempt", attempt)
		if attempt == 3 {
			close(done)
		}
		return time.Millisecond << attempt, attempt < 3
	})
	if err != nil {
		log.Fatal(err)
	}
	<-done
	// Output:
	// attempt 1
	// attempt 2
	// attempt 3
}

// Both timers are in slot 488, a round apart.
func ExampleWheel() {
	w, err := wheel.New[string](wheel.Config{Tick: 100 * time.Millisecond, Slots: 512})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := w.Add(100*time.Second, "round 1"); err != nil {
		log.Fatal(err)
	}
	if _, err := w.Add(48750*time.Millisecond, "round 0"); err != nil {
		log.Fatal(err)
	}
	for now, pending := w.Next(); pending; now, pending = w.Next() {
		// A real loop sleeps until now, then reads its clock.
		for v, ok := w.Pop(now); ok; v, ok = w.Pop(now) {
			fmt.Println(now, v)
		}
	}
	// Output:
	// 48.8s round 0
	// 1m40s round 1
}
