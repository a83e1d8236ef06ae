//go:build unix

package kafka_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestMetaFieldsAndNestedKeys(t *testing.T) {
	inParallel(t)
	a := newApp(t, newBroker(t), buildFrom(t, "testdata/meta"), 2)
	at := time.Now().Add(-time.Hour).Truncate(time.Millisecond).UTC()
	header := func(key, value string) kgo.RecordHeader { return kgo.RecordHeader{Key: key, Value: []byte(value)} }
	message := func(headers ...kgo.RecordHeader) *kgo.Record {
		return &kgo.Record{Partition: 1, Key: []byte(`{"rate":1.50,"id":7}`), Value: []byte(`{"tags":["a"],"offset":"unread"}`), Timestamp: at, Headers: headers}
	}
	a.sales.send(message(), message(header("level", "top")), message(header("level", "low"), header("level", "high"), header("x-trace", "\x00\xff")), message(header("level", "low")))
	a.prices.send(&kgo.Record{Key: []byte{0, 0xff}, Value: []byte(`{}`)})
	a.start()

	row := func(offset, rest string) string {
		return `"{""id"":7,""rate"":1.50}","[""a""]",` + strings.Join([]string{a.sales.name, "1", offset, at.Format(time.RFC3339Nano), rest, a.sales.name + "/1"}, ",")
	}
	assert.Equal(t, []string{row("2", "AP8=,high"), row("3", ",low")}, a.ledger(2))

	copies := a.totals.take(2)
	assert.JSONEq(t, `{"id":7,"rate":1.5}`, string(copies[0].Key))
	assert.NotContains(t, string(copies[0].Key), "1.50", "equal keys must reach one partition")
	assert.JSONEq(t, `{"key":{"id":7,"rate":1.50},"tags":["a"],"topic":"`+a.sales.name+`","partition":1,"offset":2,"file":"`+a.sales.name+`/1"}`, string(copies[0].Value))
	assert.Equal(t, at, copies[0].Timestamp.UTC())
	assert.Equal(t, []kgo.RecordHeader{header("x-trace", "\x00\xff"), header("level", "high")}, copies[0].Headers)
	assert.Equal(t, []kgo.RecordHeader{header("level", "low")}, copies[1].Headers)

	lines := func(name string, n int) (content string) {
		eventually(t, name+" is written", func() bool {
			text, _ := os.ReadFile(filepath.Join(a.dir, name))
			content = string(text)
			return strings.Count(content, "\n") == n
		})
		return content
	}
	assert.JSONEq(t, `{"key":"AP8=","topic":"`+a.prices.name+`"}`, lines("blobs.jsonl", 1))
	require.Regexp(t, `"line":0,"reason":"header ."level.": the message has none.*\n.*"line":1,"reason":"header ."level.": ."top." is not a word of Level`, lines("bad.jsonl", 2))
}
