package link

import "log/slog"

// journal logs a link's ups and downs, but a failure that repeats only once.
type journal struct {
	log         *slog.Logger
	lastFailure map[URL]string
	saidUp      bool
}

func (j *journal) up(broker URL) {
	if !j.saidUp {
		j.log.Info("connected to the broker", "url", broker.String())
	}
	j.saidUp = true
}

func (j *journal) down(broker URL, cause error) {
	if j.lastFailure[broker] == cause.Error() {
		return
	}
	j.lastFailure[broker] = cause.Error()
	j.saidUp = false
	j.log.Warn("no connection to the broker; will keep trying", "url", broker.String(), "error", cause)
}
