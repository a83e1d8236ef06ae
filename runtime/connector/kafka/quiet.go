package kafka

import "time"

// A probe's reply is fresh if it follows the one before within this time.
const freshFor = probeEvery + time.Second

// A quietTimer measures how long a partition is known to have had nothing new. Only time between fresh
// replies counts: a broker that hangs holds up its producers too.
type quietTimer struct {
	since time.Time
	heard time.Time // the latest reply
}

// reset notes that the partition's end has moved.
func (q *quietTimer) reset(now time.Time) { q.since = now }

// noteReply notes a probe's reply.
func (q *quietTimer) noteReply(now time.Time) {
	switch gap := now.Sub(q.heard); {
	case gap >= patience:
		q.since = now // after an outage, producers need time to come back
	case gap > freshFor:
		q.since = now.Add(-max(q.heard.Sub(q.since), 0))
	}
	q.heard = now
}

// expiry is when what is known stops holding, unless the broker is heard from again.
func (q *quietTimer) expiry() time.Time { return q.heard.Add(patience) }

func (q *quietTimer) hasLasted(d time.Duration, now time.Time) bool {
	return q.heard.Sub(q.since) >= d && now.Before(q.expiry())
}
