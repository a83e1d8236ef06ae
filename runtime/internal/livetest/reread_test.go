//go:build unix

package livetest

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	rowHeader = "key,name,extra\n"
	firstRow  = "1 {a plain} {a plain} {a reloaded} {aa followed} {a custom}\n"
	gainedRow = "{a plain P} {a plain} {a reloaded R} {aa followed F} {a custom C}\n"
)

func newTables(t *testing.T) site {
	s := newSite(t, "tables")
	s.add("plain.csv", rowHeader+"a,replaced,X\na,plain,P\n")
	s.add("reloaded.csv", rowHeader+"a,reloaded,R\n")
	s.add("followed1.csv", rowHeader+"a,replaced,X\nb,only here,B\n")
	s.add("followed2.csv", rowHeader+"a,followed,F\n")
	s.add("both.csv", rowHeader)
	s.add("events.csv", "a\n")
	return s
}

func TestLookupsThatGainAFieldAreReadAgain(t *testing.T) {
	s := newTables(t)
	s.runUntil(firstRow)
	s.add("events.csv", "a\nc\n")
	s.add("followed2.csv", "c,unread,U\n")
	s = s.upgraded("gained")
	s.runUntil("2 " + gainedRow + "1 {  } { } {  } {cc unread U} {  }\n")
	assert.Equal(t, "a\nb\na\nc\n", s.read("seen.csv"), "what else a source feeds gets each record once")
	assert.Contains(t, s.read("stderr"), `lookup followed of join" reason="its record has gained \"extra\""`)
	assert.NotContains(t, s.read("stderr"), "lookup labels of join")

	require.NoError(t, os.Remove(s.path("stderr")))
	s.add("events.csv", "a\n")
	s.runUntil("3 " + gainedRow)
	assert.NotContains(t, s.read("stderr"), "reading saved rows again")
}

func TestRowsThatAreGoneRefuseTheUpgrade(t *testing.T) {
	for name, c := range map[string]struct{ drop, rows string }{
		"the loss is accepted": {"followed.lost", "2 " + gainedRow + "1 {  } { } {  } {  } {  }\n"},
		"the rows are kept": {"join.followed reread",
			"2 {a plain P} {a plain} {a reloaded R} {aa followed } {a custom C}\n1 {  } { } {  } {bb only here } {  }\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTables(t)
			s.runUntil(firstRow)
			require.NoError(t, os.Remove(s.path("followed1.csv")))
			s.add("events.csv", "a\nb\n")
			s = s.upgraded("gained")
			said := s.refusal()
			assert.Contains(t, said, `lookup followed of join must be read again, as its record has gained "extra", but source followed no longer gives 2 of the saved rows, such as the key "b"`)
			assert.Contains(t, said, c.drop)
			s.runUntil(c.rows, "-drop-state", c.drop)
		})
	}
}

func TestASecondReadingMustReachTheSavedPositions(t *testing.T) {
	const older = rowHeader + "a,older,O\n"
	for fault, spoil := range map[string]func(s site){
		"has become shorter":     func(s site) { s.replace("followed2.csv", older) },
		"is gone or overwritten": func(s site) { s.rename("followed2.csv", "elsewhere"); s.replace("elsewhere", "") },
		"has lost its last lines": func(s site) { // as after copytruncate
			s.add("followed2.csv.1", older)
			require.NoError(s, os.Chtimes(s.path("followed2.csv.1"), time.Time{}, s.modified("followed2.csv")))
			require.NoError(s, os.Truncate(s.path("followed2.csv"), 0))
		},
	} {
		t.Run(fault, func(t *testing.T) {
			s := newTables(t)
			s.replace("followed2.csv", older+"a,followed,F\n")
			s.runUntil(firstRow)
			spoil(s)
			s.add("events.csv", "a\n")
			s = s.upgraded("gained")
			assert.Regexp(t, `followed2.csv\S* `+fault+`.*-drop-state followed.lost`, s.refusal())
			s.replace("followed2.csv", older+"a,followed,F\n")
			s.runUntil("2 " + gainedRow)
		})
	}
}

func (s site) modified(name string) time.Time {
	info, err := os.Stat(s.path(name))
	require.NoError(s, err)
	return info.ModTime()
}

func TestRotatedFilesAreReadAgain(t *testing.T) {
	s := newTables(t)
	s.runUntil(firstRow)
	s.rename("followed2.csv", "followed2.csv.1")
	s.add("followed2.csv", rowHeader+"c,older,O\nd,rotated,D\n")
	s.add("events.csv", "a\n")
	s.runUntil("2" + firstRow[1:])
	s.add("followed2.csv", "d,unread,U\n")
	s.rename("followed2.csv.1", "followed2.csv.2")
	s.rename("followed2.csv", "followed2.csv.1")
	s.add("followed2.csv", rowHeader+"c,newer,N\n")
	s.add("events.csv", "a\nc\nd\n")
	s.upgraded("gained").runUntil("3 " + gainedRow + "1 {  } { } {  } {cc newer N} {  }\n1 {  } { } {  } {dd unread U} {  }\n")
	assert.Equal(t, "a\nb\na\nc\nd\nd\nc\n", s.read("seen.csv"))
}

func TestARotatedFileWithoutTheNewColumnIsPassedOver(t *testing.T) {
	s := newTables(t)
	s.replace("both.csv", "key,name\na,old\n")
	s.runUntil(firstRow)
	s.rename("both.csv", "both.csv.1")
	s.add("both.csv", rowHeader+"a,new,N\n")
	s.add("events.csv", "a\n")
	s.runUntil("2" + firstRow[1:])
	s.add("events.csv", "a\n")
	s.upgraded("gained").runUntil("3 " + gainedRow)
}

func TestTheLossOfEveryFileCanBeAccepted(t *testing.T) {
	s := newTables(t)
	s.runUntil(firstRow)
	require.NoError(t, os.Remove(s.path("followed1.csv")))
	require.NoError(t, os.Remove(s.path("followed2.csv")))
	s.add("events.csv", "a\n")
	s = s.upgraded("gained")
	assert.Contains(t, s.refusal(), "no longer gives 4 of the saved rows")
	s.runUntil("2 {a plain P} {a plain} {a reloaded R} {  } {a custom C}\n", "-drop-state", "followed.lost")
}

func TestABroadcastElementSeesNoLaterRows(t *testing.T) {
	s := newTables(t)
	s.add("both.csv", "a,,\n")
	s.runUntil(firstRow)
	s.add("both.csv", "b,,\nc,,\n")
	s.add("events.csv", "a\n")
	assert.Contains(t, s.upgraded("gained").refusal(), "source both has rows past the checkpoint, which count would see too early")

	s.runUntil("2" + firstRow[1:])
	s.add("events.csv", "a\n")
	s.upgraded("gained").runUntil("3 " + gainedRow)
	assert.Equal(t, "a1\nb2\nc3\n", s.read("sizes.csv"))
}

func TestBadRecordsAreCountedInAWarning(t *testing.T) {
	s := newTables(t)
	s.add("followed2.csv", "bad\n")
	s.runUntil(firstRow, "-rejects", "rejects.csv")
	rejects := s.read("rejects.csv")
	s.add("events.csv", "a\n")
	s.upgraded("gained").runUntil("2 "+gainedRow, "-rejects", "rejects.csv")
	assert.Regexp(t, `do not go to the rejects file now.* source=followed records=1`, s.read("stderr"))
	assert.Equal(t, rejects, s.read("rejects.csv"))
}

func TestAReloadedTableIsNotKeptWithoutItsNewField(t *testing.T) {
	s := newTables(t)
	s.runUntil(firstRow)
	s.add("events.csv", "a\n")
	s = s.upgraded("gained")
	s.replace("reloaded.csv", "key,name\na,reloaded\n")
	said := s.refusal()
	assert.Regexp(t, `lookup reloaded of join must be read again.*reloaded.csv.*"extra"`, said)
	assert.NotContains(t, said, "join.plain reread", "nothing is wrong with the other lookups")

	s.replace("reloaded.csv", rowHeader+"b,other,O\n")
	s.runUntil("2 {a plain P} {a plain} {  } {aa followed F} {a custom C}\n")
}

func TestAPipeIsNotReadTwice(t *testing.T) {
	s := newTables(t)
	app := s.start("-source", "plain=-")
	app.send(s.read("plain.csv"))
	require.NoError(t, app.stdin.Close())
	s.await("out.csv", firstRow)
	app.stop()
	assert.Regexp(t, `source plain: .* can be read only once \(-drop-state plain `, s.upgraded("gained").refusal("-source", "plain=-"))
}

func TestAJournalDoesNotMeetOutdatedRows(t *testing.T) {
	for name, tablesAreSaved := range map[string]bool{"they are in the checkpoint": true, "they are in the journal": false} {
		t.Run(name, func(t *testing.T) {
			s := newTables(t)
			rows, count := firstRow, "2 "
			if tablesAreSaved {
				s.runUntil(firstRow)
				s.add("events.csv", "a\n")
				rows, count = firstRow+"2"+firstRow[1:], "3 "
			}
			app := s.start("-checkpoint-interval", "1h")
			s.await("out.csv", rows)
			app.kill()
			assert.Contains(t, s.upgraded("gained").refusal(), "start the earlier build once more and stop it")
			assert.Contains(t, s.upgraded("gained").refusal("-drop-state", "followed"), "start the earlier build once more and stop it")

			require.NoError(t, os.Remove(s.path("stderr")))
			app = s.start()
			s.awaitLog("replaying the journal")
			s.add("followed2.csv", "z,last,Z\n")
			s.await("seen.csv", "a\nb\na\nz\n")
			app.stop()
			s.add("events.csv", "a\n")
			s.upgraded("gained").runUntil(count + gainedRow)
		})
	}
}

// rate returns the line of a rate whose fee is a hundredth of its price.
func rate(since, price int) string {
	return fmt.Sprintf(`{"since":%d,"of":{"currency":"usd"},"price":%d,"fees":[{"kind":"flat","fee":%d}]}`+"\n", since, price, price/100)
}

const laterSales = "16 200 500 g>h after c>d (l)\n20 300 600 e>f after g>h (l)\n31 400 600 i>j after e>f (l)\n"

// newRates returns a site that has stopped at time 15, with a sale and rates of each source held back.
func newRates(t *testing.T) site {
	s := newSite(t, "rates")
	s.add("fixed.jsonl", rate(0, 100)+rate(10, 200)+rate(18, 300)+rate(30, 400))
	s.add("moving.jsonl", rate(5, 500)+rate(19, 600))
	s.add("sales.csv", "at,paid_in,buyer,seller\n7,usd,a,b\n12,usd,c,d\n20,usd,e,f\n")
	s.runUntil("7 100 500 a>b after > ()\n12 200 500 c>d after a>b (l)\n")
	s.add("sales.csv", "16,usd,g,h\n31,usd,i,j\n40,usd,k,l\n")
	return s
}

func TestTimedLookupsAreReadAgainUpToTheirTime(t *testing.T) {
	s := newRates(t)
	s.add("moving.jsonl", rate(25, 700))
	s.upgraded("gained").runUntil("16 202 505 g>h after c>d (l)\n20 303 606 e>f after g>h (l)\n31 404 707 i>j after e>f (l)\n")
}

func TestAJournalMeetsATableThatCannotHaveMovedOn(t *testing.T) {
	s := newRates(t)
	s.runUntil(laterSales)
	s.add("sales.csv", "50,usd,m,n\n")
	want := s.read("out.csv") + "40 400 600 k>l after i>j (l)\n"
	app := s.start("-checkpoint-interval", "1h")
	s.await("out.csv", want)
	app.kill()
	s.add("sales.csv", "60,usd,o,p\n")
	s.upgraded("gained").runUntil("50 404 600 m>n after k>l (l)\n", "-drop-state", "convert.moving reread")
}

func TestHeldRowsAreFoundInARotatedFile(t *testing.T) {
	s := newRates(t).upgraded("gained")
	s.rename("moving.jsonl", "moving.jsonl.1")
	s.add("moving.jsonl", rate(21, 800))
	s.runUntil("16 202 505 g>h after c>d (l)\n20 303 606 e>f after g>h (l)\n31 404 808 i>j after e>f (l)\n")
}

func TestHeldRowsThatAreGoneRefuseTheUpgrade(t *testing.T) {
	s := newRates(t).upgraded("gained")
	s.replace("moving.jsonl", rate(6, 500)+rate(21, 800))
	said := s.refusal()
	assert.Contains(t, said, `the rows that source moving holds back for a lookup must be read again, as their record has gained "fees.fee"`)
	assert.Contains(t, said, "such as moving.jsonl:2")
	assert.Contains(t, said, `-drop-state "moving.held records"`)
	s.runUntil("16 202 505 g>h after c>d (l)\n20 303 505 e>f after g>h (l)\n31 404 808 i>j after e>f (l)\n", "-drop-state", "moving.held records")
}

func TestLookupsThatCannotBeReadAgain(t *testing.T) {
	s := newSite(t, "derived")
	s.add("ticks.csv", "at,key,extra\n10,a,A\n10,b,B\n20,c,C\n")
	s.add("clock.csv", "at,key,extra\n9,x,X\n10,x,X\n")
	s.runUntil("9 0 0 0\n10 1 1 1\n10 2 2 2\n10 2 2 2\n")

	next := s.upgraded("gained")
	said := next.refusal()
	assert.Regexp(t, `lookup filtered of join .* noted is chained to the operators that fill it.*chain: head on noted`, said)
	assert.Regexp(t, `lookup processed of join .* its rows come through process noted.*-drop-state join.processed starts`, said)
	drops := []string{"-drop-state", "join.filtered reread", "-drop-state", "join.processed"}
	assert.Regexp(t, `lookup direct of join .* among records of one timestamp`, next.refusal(drops...))

	s.add("clock.csv", "11,x,X\n")
	s.runUntil("11 2 2 2\n")
	s.add("clock.csv", "21,x,X\n")
	next.runUntil("20 3 3 1\n21 3 3 1\n", drops...)
}
