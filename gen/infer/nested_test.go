package infer_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen"
	"github.com/streamgen-dev/streamgen/gen/infer"
)

// nested is checkKinds for JSON, in a file whose record is In.
func nested(t *testing.T, kinds []kind) {
	t.Helper()
	for i := range kinds {
		kinds[i].want += "; jsonl"
	}
	checkKinds(t, infer.Options{}, kinds)
}

// repeat joins n pieces, each of which may use its number as %[1]d.
func repeat(n int, piece, between string) string {
	var pieces []string
	for i := range n {
		pieces = append(pieces, fmt.Sprintf(piece, i))
	}
	return strings.Join(pieces, between)
}

func TestRecordsAndLists(t *testing.T) {
	nested(t, []kind{
		{`{"user":{"id":1,"home":{"city":"Oslo"}}}`, "user User{id int64; home Home{city string}}", ""},
		{`{"user":{"id":1,"n":2}}{"user":{"id":2}}{"user":null}`, "user User?{id int64; n int64?}", ""},
		{`{"user":{"id":1}}{"user":""}`, "user User?{id int64}", ""},
		{`{"user":{"id":1},"n":1}{"user":"\t","n":"\u00a0"}`, "user User?{id int64}; n int64?", ""},
		{`{"items":[{"n":1},{"n":2,"note":"x"}]}{"items":[]}`, "items list[Item]{n int64; note string?}", ""},
		{`{"tags":["a, \"]","b\\"]}{}`, "tags list[string]?", ""},
		{`{"n":[1,null]}`, "n list[int64?]", ""},
		{`{"n":[1,"a",true]}`, "n list[string]", ""},
		{`{"grid":[[0.12345,2],[ ],null]}`, "grid list[list[float64]?]", ""},
		{`{"prices":[5,7],"days":["23/11/2024"]}`, "prices list[decimal]; days list[date]@02/01/2006", ""},
		{`{"timestamps":[1709649000123]}`, "timestamps list[timestamp]@unix_ms", ""},
		{`{"a":{"userID":1,"":2}}`, "a A{user_id int64<userID}", "A key has no name"},
		{`{"a":{"equal":true}}`, "a A{equal bool}", ""},
	})
	checkKinds(t, infer.Options{}, []kind{{`{"n":[1,"NA"]}`, "n list[int64?]; jsonl; nulls [NA]", ""}})
}

func TestWhatShowsNoType(t *testing.T) {
	nested(t, []kind{
		{`{"a":[]}`, "a list[string]", "always empty"},
		{`{"a":[null]}`, "a list[string?]", "always null"},
		{`{"a":null}`, "a string?", "always null"},
		{`{"a":{}}{}`, "a (map[string]string)?", "always empty"},
		{`{"a":[{}]}`, "a list[map[string]string]", "always empty"},
		{`{"a":{"b":1}}{"a":{}}`, "a A{b int64?}", ""},
	})
}

func TestWhatStaysText(t *testing.T) {
	nested(t, []kind{
		{`{"a":{"b":1}}{"a":[1]}{"a":null}`, "a string?", "it holds objects and arrays"},
		{`{"a":[{"b":1},2]}`, "a list[string]", "it holds numbers and objects"},
		{`{"a":["\ud800"]}`, "a string", "cannot be decoded"},
		{`{"replies":[{"n":1,"replies":[{"n":2,"replies":[]}]}]}{"replies":[]}`, "replies list[Reply]{n int64; replies list[string]}", "to any depth"},
		{`{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}", "a " + strings.Repeat("list[", 15) + "string" + strings.Repeat("]", 15), "too deep"},
		{`{"a.n":1}{"a":{"n":"x"}}`, "a_n string?<a.n; a A?{n string}", "also reads the nested key"},
		{`{"a.n":1,"a":{"m":"x"}}`, "a_n int64<a.n; a A{m string}", ""},
	})
}

func TestTooManyFields(t *testing.T) {
	wide := repeat(95, `"g%[1]d":{`+repeat(95, `"f%[1]d":1`, ",")+"}", ",")
	nested(t, []kind{{`{"body":{"id":1,"wide":{` + wide + `}},"n":1}`, "body Body{id int64; wide string}; n int64", "over 4096 fields"}})
	_, err := inferFile(t, save(t, "in.json", repeat(9000, `{"k%[1]d":1}`, "\n")), "")
	assert.ErrorContains(t, err, "in.json: the objects have more than the limit of 4096 keys")
}

func TestMaps(t *testing.T) {
	nested(t, []kind{
		{`{"a":{"17":1,"-4":2}}`, "a map[int64]int64", `keys such as "17" look like data`},
		{`{"a":{"17":1,"017":null}}{}`, "a (map[string]int64?)?", "look like data"},
		{`{"a":{"2024-03-05":1}}{"a":{"2024-03-06":0.12345}}`, "a map[string]float64", "look like data"},
		{`{"a":{"ann@example.com":[1]}}`, "a map[string]list[int64]", "look like data"},
		{`{"a":{"6f1c0e9a-52b7-4c1e-9d55-0b7e3f2a8c41":true}}`, "a map[string]bool", "look like data"},
		{`{"prices":{"SKU-1001":5,"SKU-1002":7}}`, "prices map[string]decimal", "look like data"},
		{`{"users":{"1":{"n":1},"2":{"n":2,"seen":{"2024":1}}}}`, "users map[int64]User{n int64; seen (map[int64]int64)?}", "look like data"},
		{repeat(4, `{"a":{"u%[1]d":1}}`, ""), "a map[string]int64", "look like data"},
		{repeat(40, `{"a":{"all":1,"w%[1]d":1}}`, ""), "a map[string]int64", "many different keys"},
		{repeat(3000, `{"a":{"all":"x","w%[1]d":1}}`, ""), "a map[string]string", "many different keys"},
		{`{"labels":{"app":"x","app.kubernetes.io/name":"y"}}`, "labels map[string]string", "look like labels"},
		{`{"a":{"":1}}`, "a map[string]int64", "look like data"},

		{`{"a":{"p50":1,"p90":2,"p95":3,"p99":4}}`, "a A{p50 int64; p90 int64; p95 int64; p99 int64}", ""},
		{`{"a":{"2024":1,"total":1}}`, "a A{col_2024 int64<2024; total int64}", ""},
	})
	wide := source(t, "in.json", `{"row":{"name":"x",`+repeat(400, `"c%[1]d":1`, ",")+"}}")
	assert.Len(t, wide.Outputs[0].Record.Fields[0].Type.Record.Fields, 401)
	_, err := inferFile(t, save(t, "in.json", `{"a":{"1":1,"1":2}}`), "")
	assert.ErrorContains(t, err, `key "1" appears twice`)
}

func TestOneRecordForOneShape(t *testing.T) {
	nested(t, []kind{
		{`{"before":null,"after":{"id":1}}`, "before InRow?{id int64}; after InRow{id int64}", ""},
		{`{"before":{"id":1,"v":2}}{"after":{"id":1,"v":0.12345}}`, "before InRow?{id int64; v float64}; after InRow?{id int64; v float64}", ""},
		{`{"before":"x","after":null}`, "before string; after string?", "always null"},
		{
			`{"billing_address":{"city":"Oslo","flat":null},"shipping_address":{"flat":3,"city":"Lima"}}`,
			"billing_address Address{city string; flat int64?}; shipping_address Address{city string; flat int64?}", "",
		},
		{`{"buyer":{"id":1},"seller":{"id":2}}`, "buyer BuyerOrSeller{id int64}; seller BuyerOrSeller{id int64}", ""},
		{`{"buyer":{"id":1},"seller":{"id":"x"}}`, "buyer Buyer{id int64}; seller Seller{id string}", ""},
		{`{"a":{"x":1,"y":1},"b":{"x":1,"y":1},"c":{"x":1,"y":1}}`, "a XY{x int64; y int64}; b XY{x int64; y int64}; c XY{x int64; y int64}", ""},
		{`{"a":{"tag":{"n":1}},"b":{"tags":[{"n":1}]}}`, "a A{tag Tag{n int64}}; b B{tags list[Tag]{n int64}}", ""},
	})
}

func TestRecordNames(t *testing.T) {
	for content, want := range map[string]string{
		`{"categories":[{"a":1}],"children":[{"b":1}],"statuses":[{"c":1}],"addresses":[{"d":1}]}`: "Category Child Status Address",
		`{"data":[{"a":1}],"itemList":[{"b":1}],"settings":{"c":1},"lineItems":[[{"d":1}]]}`:       "DataItem Item Settings LineItem",
		`{"user":{"address":{"a":1}},"shop":{"address":{"b":1}}}`:                                  "User UserAddress Shop ShopAddress",
		`{"order":{"a":1},"reject":{"b":1},"new_pipeline":{"c":1}}`:                                "OrderDetail OrderReject OrderNewPipeline",
		`{"tag":{"a":1},"tags":[{"b":1}],"order_tag":{"c":1}}`:                                     "OrderTag OrderTag2 OrderOrderTag",
		`{"地址":{"a":1},"!":{"b":1},"2fa":{"c":1},"null":{"d":1}}`:                                  "Data地址 B Data2fa Null",
	} {
		result, err := inferFile(t, save(t, "orders.json", content), "")
		require.NoError(t, err, content)
		assert.Equal(t, "Order "+want, strings.Join(result.RecordNames(), " "))
	}
}

// TestRandomDocuments checks that any JSON gets a schema that reads it, which Files sees to, and that generates.
func TestRandomDocuments(t *testing.T) {
	keys := []string{"id", "ID", "a", "a.id", "items", "item", "before", "after", "17", "2024-03-05", "price", "at", "", "equal", "地址", "x\ny"}
	scalars := []any{nil, nil, 1, 2.5, 1709649000, true, "", "x", "NA", "2024-03-05", "1.50"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		// The form of a value mostly follows from its path, so that records agree as real ones do.
		var value func(path uint64, depth int) any
		object := func(path uint64, depth int) map[string]any {
			members, fixed := map[string]any{}, rand.New(rand.NewPCG(path, 1))
			for range 1 + fixed.IntN(5) {
				if key := fixed.IntN(len(keys)); random.IntN(5) > 0 {
					members[keys[key]] = value(path*31+uint64(key), depth+1)
				}
			}
			return members
		}
		value = func(path uint64, depth int) any {
			fixed := rand.New(rand.NewPCG(path, 2))
			if random.IntN(10) == 0 {
				fixed = random
			}
			switch form := fixed.IntN(3 + depth); form {
			case 0, 1:
				return object(path%7, depth)
			case 2:
				items := []any{}
				for range random.IntN(3) {
					items = append(items, value(path+1, depth+1))
				}
				return items
			}
			return scalars[fixed.IntN(len(scalars))]
		}
		var lines []byte
		for range 1 + random.IntN(6) {
			record := object(seed, 0)
			record["n"] = 1
			line, err := json.Marshal(record)
			require.NoError(t, err)
			lines = append(append(lines, line...), '\n')
		}
		path := save(t, "in.jsonl", string(lines))
		result, err := inferFile(t, path, "")
		require.NoError(t, err, "seed %d:\n%s", seed, lines)
		parse(t, result)
		if seed%30 == 0 {
			schemaPath := filepath.Join(filepath.Dir(path), "pipeline.yaml")
			require.NoError(t, os.WriteFile(schemaPath, []byte("name: p\n"+result.YAML()+"sinks: {out: {from: in, path: '-'}}\n"), 0o600))
			_, err := gen.Generate(schemaPath, gen.Options{LeaveModule: true})
			require.NoError(t, err, result.YAML())
		}
	}
}
