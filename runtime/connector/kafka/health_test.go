package kafka_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/internal/health"
)

func openTimed(t *testing.T, topic *topic, idleAfter time.Duration) *run {
	r := newRun(t)
	r.timed, r.idleAfter = true, idleAfter
	require.NoError(t, r.open(rowSource(topic.place()), nil))
	return r
}

func TestPartitionIsIdleOnceReadAndQuiet(t *testing.T) {
	inParallel(t)
	topic := newBroker(t).topic(t, 2)
	topic.send(rows(0, 0, 5000)...)
	r, never := openTimed(t, topic, time.Millisecond), openTimed(t, topic, 0)
	assert.Empty(t, r.readUntilIdle(1).rows, "it has never had a message")
	assert.Equal(t, span(0, 5000), r.readUntilIdle(0).ids(), "quiet is not enough while messages are unread")
	never.staysAwake(1, time.Second)

	topic.send(rows(1, 0, 1)...)
	woken := r.readUntil(1, func(*reading) bool { return true })
	assert.False(t, woken.last.Idle)
	assert.Len(t, append(woken.rows, r.readUntilIdle(1).rows...), 1)
}

func TestLagGrowsWhileNothingIsRead(t *testing.T) {
	inParallel(t)
	topic := newBroker(t).topic(t, 2)
	const backlog = 200_000 // more than is queued
	topic.send(rows(0, 0, backlog)...)
	r := open(t, rowSource(topic.place()), nil)
	assert.EqualValues(t, backlog, r.lag())
	for sent := int64(2); sent <= 6; sent += 2 {
		topic.send(append(rows(0, 0, 1), rows(1, 0, 1)...)...)
		eventually(t, "the lag has grown", func() bool { return r.lag() == backlog+sent })
	}
	r.read(0, backlog+3)
	assert.EqualValues(t, 3, r.lag())
}

// An onlooker is a source and a sink that open a topic in the background.
type onlooker struct {
	source *run
	sink   health.Node
	opened chan error
}

func lookOn(t *testing.T, topic *topic) *onlooker {
	o := &onlooker{source: newRun(t), opened: make(chan error, 2)}
	go func() { o.opened <- o.source.open(rowSource(topic.place()), nil) }()
	go func() {
		_, err := openSink(t, topic.place(), &o.sink)
		o.opened <- err
	}()
	return o
}

func (o *onlooker) awaitOpen(t *testing.T) {
	require.NoError(t, <-o.opened)
	require.NoError(t, <-o.opened)
}

func TestOutageIsACondition(t *testing.T) {
	inParallel(t)
	for name, fault := range map[string]func(*testing.T, *broker) (mend func()){
		"dead": func(t *testing.T, b *broker) func() {
			b.kill()
			return func() { b.start(t) }
		},
		"hung": func(t *testing.T, b *broker) func() { return b.hang(t) },
	} {
		t.Run(name, func(t *testing.T) {
			inParallel(t)
			b := newBroker(t)
			topic := b.topic(t, 2)
			topic.send(rows(0, 0, 3)...)
			running := lookOn(t, topic)
			running.awaitOpen(t)
			running.source.catchUp(0)
			idle, patient := openTimed(t, topic, time.Millisecond), openTimed(t, topic, 3*time.Second)
			idle.readUntilIdle(1)

			mend := fault(t, b)
			starting, interrupted := lookOn(t, topic), newRun(t)
			time.AfterFunc(50*time.Millisecond, interrupted.stop)
			require.ErrorContains(t, interrupted.open(rowSource(topic.place()), nil), "canceled")
			idle.readUntil(1, func(read *reading) bool { return !read.last.Idle })
			nodes := []*health.Node{&running.source.health, &running.sink, &starting.source.health, &starting.sink}
			for _, node := range nodes {
				assert.Contains(t, awaitCondition(t, node, health.Unreachable), b.address)
				assert.Len(t, node.Conditions(), 1)
			}
			patient.staysAwake(1, 100*time.Millisecond)

			mended := time.Now()
			mend()
			patient.readUntilIdle(1)
			assert.GreaterOrEqual(t, time.Since(mended), 3*time.Second, "the outage must not count as quiet")
			topic.send(rows(0, 3, 6)...)
			starting.awaitOpen(t)
			assert.Equal(t, span(0, 6), starting.source.read(0, 6).ids())
			assert.Equal(t, span(3, 6), running.source.read(0, 3).ids())
			idle.readUntilIdle(1)
			for _, node := range nodes {
				awaitHealth(t, node)
			}
		})
	}
}
