package link

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetainedPublishesOfATopicAreASecondApartAndTheLastWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, sent := time.Now(), make(chan string, 100)
		s := NewSpacer(func(_ context.Context, m Message) error {
			sent <- fmt.Sprintf("%s %s=%s", time.Since(start), m.Topic, m.Payload)
			return nil
		})
		go func() { _ = s.Run(t.Context()) }()
		publish := func(topic, payload string) {
			if err := s.Publish(t.Context(), Message{Topic: topic, Payload: []byte(payload), Retained: topic != "event"}); err != nil {
				t.Fatal(err)
			}
		}
		for _, topic := range []string{"a", "event"} {
			publish(topic, "1")
			publish(topic, "2")
		}
		publish("a", "3")
		time.Sleep(500 * time.Millisecond)
		publish("b", "1")
		time.Sleep(1200 * time.Millisecond)
		publish("b", "2")
		time.Sleep(time.Minute)
		var got []string
		for len(sent) > 0 {
			got = append(got, <-sent)
		}
		if want := []string{"0s a=1", "0s event=1", "0s event=2", "500ms b=1", "1s a=3", "1.7s b=2"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestClearingIsSentBeforePublishReturnsAndNothingOlderFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		start := time.Now()
		s := NewSpacer(func(_ context.Context, m Message) error {
			sent = append(sent, fmt.Sprintf("%s %s", time.Since(start), m.Payload))
			return nil
		})
		for _, payload := range []string{"on", "off", ""} {
			_ = s.Publish(t.Context(), Message{Topic: "a", Payload: []byte(payload), Retained: true})
		}
		atReturn := len(sent)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_ = s.Run(ctx)
		if atReturn != 2 || !slices.Equal(sent, []string{"0s on", "1s "}) || len(s.resting) > 0 {
			t.Errorf("got %q, %d of them in time", sent, atReturn)
		}
	})
}

func TestUnacknowledgedPublishIsNoticedWhileIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, broker := pipeSession(t)
		go func() { _, _ = io.Copy(io.Discard, broker) }()
		go s.watchAcknowledgements()
		time.Sleep(100 * time.Second)
		start := time.Now()
		if err := s.Publish(t.Context(), Message{Topic: "a", QoS: 1}); err != nil {
			t.Fatal(err)
		}
		<-s.alive.Done()
		if err := context.Cause(s.alive); !errors.Is(err, errNoAck) || time.Since(start) != ackTimeout {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestMinPauseFollowsEveryAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var last time.Time
		Run(ctx, Options{URLs: []string{"bad", "worse"}, MinPause: time.Second, OnDown: func(error) {
			if time.Since(last) < time.Second {
				t.Errorf("tried again after %s", time.Since(last))
			}
			last = time.Now()
		}}, func() Conversation { return nil })
	})
}
