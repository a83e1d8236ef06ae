package kafka_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkQuietTopic times a message from before it is produced until it is decoded.
func BenchmarkQuietTopic(b *testing.B) {
	for _, name := range []string{"untimed", "timed"} {
		b.Run(name, func(b *testing.B) {
			topic, r := newBroker(b).topic(b, 4), newRun(b)
			r.timed = name == "timed"
			require.NoError(b, r.open(rowSource(topic.place()), nil))
			var took []time.Duration
			for id := 0; b.Loop(); id++ {
				time.Sleep(30 * time.Millisecond)
				began := time.Now()
				topic.send(rows(int32(id%4), id, id+1)...)
				r.read(id%4, 1)
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}

const backlog = 1_000_000

// BenchmarkBacklog reads and decodes one partition on one goroutine.
func BenchmarkBacklog(b *testing.B) {
	topic := newBroker(b).topic(b, 1)
	topic.send(rows(0, 0, backlog)...)
	source := rowSource(topic.place())
	for b.Loop() {
		r, n := open(b, source, nil), 0
		r.readUntil(0, func(read *reading) bool {
			n, read.rows, read.offsets = n+len(read.rows), read.rows[:0], read.offsets[:0]
			return n == backlog
		})
		r.close()
	}
	b.ReportMetric(float64(b.N)*backlog/b.Elapsed().Seconds(), "messages/s")
}

func BenchmarkSink(b *testing.B) {
	w, block := newBroker(b).topic(b, 4).writer(), make([]row, 1000)
	for i := range block {
		block[i] = row{ID: int64(i), Name: string(rune('a' + i%26))}
	}
	for b.Loop() {
		for range backlog / len(block) {
			require.NoError(b, write(b.Context(), w, block...))
		}
		require.NoError(b, w.Flush(b.Context()))
	}
	b.ReportMetric(float64(b.N)*backlog/b.Elapsed().Seconds(), "messages/s")
}
