package stubs

import (
	"flag"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dave/jennifer/jen"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/streamgen-dev/streamgen/gen/plan"
	"github.com/streamgen-dev/streamgen/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type sources = map[string]string

// pipelineWith is a schema around one operator.
func pipelineWith(t *testing.T, name, settings string) *plan.Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("pipeline.yaml", fmt.Appendf(nil, `name: p
records:
  Order: {id: int64, at: timestamp}
sources:
  orders: {record: Order, path: in.csv}
operators:
  %s: {from: orders, %s}
sinks:
  out: {from: %[1]s, path: out.csv}
`, name, settings), 0o666))
	p, err := schema.Load("pipeline.yaml")
	require.NoError(t, err)
	return plan.New(p)
}

func bytesOf(files sources) map[string][]byte {
	out := map[string][]byte{}
	for name, text := range files {
		out[name] = []byte(text)
	}
	return out
}

// inputWith is a package that has its entry point already. Texts that start with a newline get a package clause.
func inputWith(files sources) Input {
	all := sources{"run.go": "package main\n//go:generate go tool streamgen generate\nfunc main() {}\n"}
	for name, text := range files {
		if strings.HasPrefix(text, "\n") {
			text = "package main" + text
		}
		all[name] = text
	}
	return Input{SchemaFile: "pipeline.yaml", Entries: slices.Collect(maps.Keys(all)), User: bytesOf(all)}
}

// reconcile takes the steps of a generation, but for the generating.
func reconcile(p *plan.Plan, in Input) (*Result, error) {
	p.Fit(Survey(p.Pipeline, in))
	return Reconcile(p, in)
}

func names(r *Result) []string { return slices.Sorted(maps.Keys(r.Files)) }

const (
	filter  = "kind: filter"
	process = "kind: process, emits: Order"
	timers  = process + ", key_by: id, timers: true"

	opFunc    = "\nfunc Op(o Order) (bool, error) { return true, nil }\n"
	opElement = "\nfunc (*Op) ProcessElement(ctx *OpContext, o Order, out *OpCollector) error { return nil }\n"
	opType    = "\ntype Op struct{}" + opElement
)

func TestStubsOfEveryKind(t *testing.T) {
	p, err := schema.Load("testdata/every_kind.yaml")
	require.NoError(t, err)
	first, err := Reconcile(plan.New(p), Input{SchemaFile: "pipeline.yaml"})
	require.NoError(t, err)

	var archive txtar.Archive
	for _, name := range names(first) {
		formatted, err := format.Source(first.Files[name])
		require.NoError(t, err)
		assert.Equal(t, string(formatted), string(first.Files[name]), "%s is not gofmt-clean", name)
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: first.Files[name]})
	}
	golden := filepath.Join("testdata", "every_kind.txtar")
	if *update {
		require.NoError(t, os.WriteFile(golden, txtar.Format(&archive), 0o666))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(txtar.Format(&archive)))

	second, err := Reconcile(plan.New(p), Input{SchemaFile: "pipeline.yaml", Entries: names(first), User: first.Files})
	require.NoError(t, err)
	assert.Empty(t, second.Files)
	assert.Empty(t, second.Warnings)
}

func TestFindsCodeHoweverItIsWritten(t *testing.T) {
	const onTimer = "func (Op) OnTimer(*OpContext, %s, *OpCollector) (err error) { return }"
	const rt = ` "github.com/streamgen-dev/streamgen/runtime"`
	for name, c := range map[string]struct {
		settings string
		files    sources
	}{
		"in another file":    {filter, sources{"logic.go": opFunc}},
		"unnamed parameters": {filter, sources{"a.go": "\nfunc Op((Order)) (keep bool, err error) { return }"}},
		"through an alias":   {filter, sources{"a.go": "\ntype O = Order\nfunc Op(O) (bool, error) { return true, nil }"}},
		"as a variable":      {filter, sources{"a.go": "\nvar Op = keepAbove(3)"}},
		"generic":            {filter, sources{"a.go": "\nfunc Op[T any](T) (bool, error) { return true, nil }"}},
		"for each platform":  {filter, sources{"a_plan9.go": opFunc, "b.go": "//go:build !plan9 && special\n\npackage main" + opFunc}},
		"with a BOM":         {filter, sources{"a.go": "\ufeffpackage main" + opFunc}},
		"as a method":        {filter, sources{"a.go": "\ntype Op struct{ min int }\nfunc (Op) Filter(Order) (bool, error)"}},
		"import alias":       {timers, sources{"a.go": "\nimport sg" + rt + opType + fmt.Sprintf(onTimer, "sg.Timer")}},
		"dot import":         {timers, sources{"a.go": "\nimport ." + rt + opType + fmt.Sprintf(onTimer, "Timer")}},
		"grouped type":       {process, sources{"a.go": "\ntype (\nOp struct{}\n)", "b.go": opElement}},
		"promoted method":    {process, sources{"a.go": "\ntype Op struct{ *base }\ntype base struct{ *Op }" + strings.Replace(opElement, "*Op)", "*base)", 1)}},
		"aliased type":       {process, sources{"a.go": "\ntype Op = impl\ntype impl struct{}" + strings.Replace(opElement, "*Op)", "*impl)", 1)}},
		"beside helpers": {process, sources{"a.go": opType + `
func (*Op) Clone() error { return nil }
func (*Op) Add(n int) {}
func (o *Op) Close() error { o.open(); o.OnEnd(); return nil }
func (*Op) open() {}
func (*Op) OnEnd() {}
func Helper(o Order) (bool, error) { return true, nil }
type Cache struct{}
func (Cache) Open(path string) {}`}},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := reconcile(pipelineWith(t, "op", c.settings), inputWith(c.files))
			require.NoError(t, err)
			assert.Empty(t, names(result))
			assert.Empty(t, result.Warnings)
		})
	}
}

func TestATypeForAFunctionGainsWhatItLacks(t *testing.T) {
	for name, c := range map[string]struct{ settings, text, want string }{
		"Filter":  {filter, "\ntype Op struct{}", "// Filter returns true to keep a record of orders"},
		"Map":     {"kind: map, emits: Order", "\ntype Op struct{}", "func (*Op) Map(order Order) (Order, error) {"},
		"FlatMap": {"kind: flat_map, emits: Order", "\ntype Op struct{}", "func (*Op) FlatMap(order Order, out *OpCollector) error {"},
		"type":    {filter, "\nfunc (*Op) Filter(Order) (bool, error)", "\ntype Op struct{}"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := reconcile(pipelineWith(t, "op", c.settings), inputWith(sources{"a.go": c.text}))
			require.NoError(t, err)
			require.Equal(t, []string{"a.go"}, names(result))
			assert.Contains(t, string(result.Files["a.go"]), c.want)
			assert.NotContains(t, string(result.Files["a.go"]), "func Op(")
		})
	}
}

func TestASyntaxErrorChangesNoChoice(t *testing.T) {
	p := pipelineWith(t, "op", filter)
	p.Fit(Survey(p.Pipeline, inputWith(sources{"a.go": "\nfunc WithOp() {\ntype Op struct{}"})))
	assert.Equal(t, "With_Op", p.Contracts()[0].Factory)
}

func TestIgnoresWhatGoIgnores(t *testing.T) {
	result, err := Reconcile(pipelineWith(t, "op", filter), inputWith(sources{
		"script.go": "//go:build ignore\n\npackage main" + opFunc,
		"_old.go":   opFunc,
		"tools.go":  "//go:build tools\n\npackage tools" + opFunc,
		"a_test.go": "package main_test" + opFunc,
	}))
	require.NoError(t, err)
	assert.Equal(t, []string{"op.go"}, names(result))
}

func TestSyntaxErrorsLeadToNoDuplicates(t *testing.T) {
	for name, text := range map[string]string{
		"open brace":  "\nfunc helper() {" + opType,
		"open string": "\nvar s = `" + opType,
		"no package":  opType[1:],
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Reconcile(pipelineWith(t, "op", timers), inputWith(sources{"op.go": text}))
			require.NoError(t, err)
			require.Equal(t, []string{"op_2.go"}, names(result))
			added := string(result.Files["op_2.go"])
			assert.Equal(t, 1, strings.Count(added, "\nfunc (*Op) "))
			assert.Contains(t, added, "func (*Op) OnTimer(")
			assert.NotContains(t, added, "type Op")
			require.Len(t, result.Warnings, 1)
			assert.Regexp(t, `^op.go:\d+:\d+: .*until this file parses`, result.Warnings[0])
		})
	}
}

func TestAddingAMethodKeepsTheUsersBytes(t *testing.T) {
	const (
		head = "//Licence\n\npackage main"
		body = "\n\ntype   Op struct{ }  //odd spacing" + opElement + "// no final newline"
		rt   = `"github.com/streamgen-dev/streamgen/runtime"`
	)
	for name, c := range map[string]struct{ before, after, qualifier string }{
		"no imports":      {"", "\n\nimport " + rt, "runtime."},
		"package comment": {" // mine", " // mine\n\nimport " + rt, "runtime."},
		"standard import": {"\n\nimport \"fmt\" // why", "\n\nimport (\n\t\"fmt\" // why\n\n\t" + rt + "\n)", "runtime."},
		"Go's runtime":    {"\n\nimport \"runtime\"", "\n\nimport (\n\t\"runtime\"\n\n\tstreamgen " + rt + "\n)", "streamgen."},
		"alias":           {"\nimport   sg " + rt, "\nimport   sg " + rt, "sg."},
		"dot":             {"\nimport . " + rt, "\nimport . " + rt, ""},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			t.Run(fmt.Sprintf("%s %q", name, eol), func(t *testing.T) {
				saved := strings.NewReplacer("\n", eol).Replace
				result, err := Reconcile(pipelineWith(t, "op", timers), inputWith(sources{"logic.go": saved(head + c.before + body)}))
				require.NoError(t, err)
				require.Equal(t, []string{"logic.go"}, names(result))
				kept, added, _ := strings.Cut(string(result.Files["logic.go"]), saved("\n\n// OnTimer"))
				assert.Equal(t, saved(head+c.after+body), kept)
				assert.Contains(t, added, saved(fmt.Sprintf("timer %sTimer, out *OpCollector) error {\n\treturn %[1]sNotImplemented(\"logic.go\")\n}\n", c.qualifier)))
			})
		}
	}
}

func TestStubsStayOutOfFilesThatSomeBuildsDrop(t *testing.T) {
	for name, text := range (sources{
		"op_linux.go": opType,
		"tagged.go":   "//go:build cgo\n\npackage main" + opType,
		"other.go":    "// Code generated by another tool. DO NOT EDIT.\n\npackage main" + opType,
	}) {
		result, err := Reconcile(pipelineWith(t, "op", timers), inputWith(sources{name: text}))
		require.NoError(t, err)
		assert.Equal(t, []string{"op.go"}, names(result), name)
	}
}

func TestReportsWhatIsExpected(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		files    sources
		want     string
	}{
		"changed signature": {"kind: map, emits: Order", sources{"a.go": opFunc},
			"a.go:2:6: Op does not have the signature that the map operator op needs\n\thave func Op(o Order) (bool, error)\n\twant func Op(order Order) (Order, error)"},
		"grouped parameters": {filter, sources{"a.go": "\nfunc Op(a, b Order) (bool, error)"}, "have func Op(a, b Order)"},
		"variadic":           {filter, sources{"a.go": "\nfunc Op(a ...Order) (bool, error)"}, "have func Op(a ...Order)"},
		"one platform wrong": {filter, sources{"a_linux.go": opFunc, "a_windows.go": "\nfunc Op()"}, "a_windows.go:2:6:"},
		"another package's type": {timers, sources{"a.go": "\nimport \"runtime\"" + opType + "func (Op) OnTimer(*OpContext, runtime.Timer, *OpCollector) error"},
			"a.go:5:11: OnTimer does not have the signature"},
		"kind changed":        {filter, sources{"a.go": opType}, "a.go:3:12: Op.ProcessElement would never be called: the filter operator op (pipeline.yaml:7:3) does not have `kind: process`"},
		"method for function": {filter, sources{"a.go": "\ntype Op struct{}\nfunc (Op) Filter(*Order) bool"}, "want func (*Op) Filter(order Order) (bool, error)"},
		"Close of a filter":   {filter, sources{"a.go": "\ntype Op struct{}\nfunc (Op) Close()"}, "want func (*Op) Close() error"},
		"function for type":   {process, sources{"a.go": opFunc}, "want type Op struct{}\n\twith func (*Op) ProcessElement("},
		"in a test file":      {filter, sources{"op_test.go": opFunc}, "op_test.go:2:6: the filter operator op needs Op, but"},
		"Open":                {process, sources{"a.go": opType + "func (Op) Open() error"}, "want func (*Op) Open(ctx context.Context) error"},
		"Close":               {process, sources{"a.go": opType + "func (Op) Close()"}, "want func (*Op) Close() error"},
		"lower-case close":    {process, sources{"a.go": opType + "func (Op) close() error"}, "a.go:4:11: nothing calls Op.close; did you mean Close?"},
		"misspelt": {process + ", lookups", sources{"a.go": opType + "func (Op) OnBroadcastChanged(OpBroadcastView) error"},
			"want func (*Op) OnBroadcastChange(state OpBroadcastView) error"},
		"OnTimer":           {process, sources{"a.go": opType + "func (Op) OnTimer()"}, "a.go:4:11: Op.OnTimer would never be called: the process operator op (pipeline.yaml:7:3) does not have `timers: true`"},
		"OnEnd":             {timers, sources{"a.go": opType + "func (Op) OnEnd()"}, "`on_end: true`"},
		"OnBroadcastChange": {process, sources{"a.go": opType + "func (Op) OnBroadcastChange()"}, "`broadcast` or `lookups`"},
		"other package":     {filter, sources{"a.go": "package shop"}, "a.go:1:9: this file is in package shop, but pipeline.yaml generates package main"},
	} {
		t.Run(name, func(t *testing.T) {
			settings, _, hasLookup := strings.Cut(c.settings, ", lookups")
			p := pipelineWith(t, "op", settings)
			if hasLookup {
				op := p.Pipeline.Nodes[1]
				op.Inputs = append(op.Inputs, &schema.Input{Role: schema.RoleLookup, From: op.Main().From})
			}
			_, err := reconcile(p, inputWith(c.files))
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestReportsEveryClashWithGeneratedCode(t *testing.T) {
	in := inputWith(sources{
		"a.go":      opFunc + "type Order struct{}\nvar time = 1\nfunc (Order) encode() {}\nfunc (Order) String() string\nfunc init() {}\nvar _ = 1",
		"a_test.go": "\nfunc NewPipeline() {}",
	})
	in.Generated = bytesOf(sources{"p_gen.go": "package main\nimport \"time\"\ntype Order struct{}\nfunc (Order) encode() {}\nfunc NewPipeline() {}\nfunc init() {}\nvar _ = Op"})
	_, err := Reconcile(pipelineWith(t, "op", filter), in)
	assert.EqualError(t, err, `a.go:3:6: Order is also generated, in p_gen.go; rename it here, or rename what it comes from in pipeline.yaml
a.go:4:5: time is the name under which generated code imports time; rename it here
a.go:5:14: Order.encode is also generated, in p_gen.go; rename it here
a_test.go:2:6: NewPipeline is also generated, in p_gen.go; rename it here, or rename what it comes from in pipeline.yaml`)
}

func TestOrphans(t *testing.T) {
	const old = "func Old(o Order) (bool, error) { return true, nil }\n"
	const marked = "// Old implements the filter operator old.\n" + old
	const calledBefore = "package main\nvar _ = Old"
	for name, c := range map[string]struct{ code, previous, want string }{
		"by its comment":       {marked, "", "a.go:4:6: Old belongs to no node of pipeline.yaml, so nothing calls it"},
		"by the previous code": {old, calledBefore, "a.go:3:6: Old belongs to no node"},
		"by its context":       {"type Old struct{}\nfunc (Old) ProcessElement(*OldContext)", "", "a.go:3:6: Old belongs to no node of pipeline.yaml, and cannot compile without OldContext"},
		"by its collector":     {"func Old(Order, *OldCollector) error", "", "cannot compile without OldCollector"},
		"now a helper":         {marked + "var keep = Old", calledBefore, ""},
		"always a helper":      {old, "package main\nvar _ = x.Old", ""},
		"with its own context": {"type OldContext int\nfunc Old(*OldContext)", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			in := inputWith(sources{"a.go": opFunc + c.code})
			in.Previous = bytesOf(sources{"p_gen.go": c.previous})
			result, err := Reconcile(pipelineWith(t, "op", filter), in)
			require.NoError(t, err)
			if c.want == "" {
				assert.Empty(t, result.Warnings)
				return
			}
			require.Len(t, result.Warnings, 1)
			assert.Contains(t, result.Warnings[0], c.want)
		})
	}
}

func TestFileNames(t *testing.T) {
	for node, want := range map[string]string{
		"paid": "paid.go", "ab_test": "ab_test_op.go", "to_js": "to_js_op.go", "score_windows": "score_windows_op.go",
		"on_arm64": "on_arm64_op.go", "windows": "windows.go", "main": "main_op.go", "x_gen": "x_gen_op.go",
		"aux": "aux_op.go", "Mixed": "mixed.go", "taken": "taken_2.go",
	} {
		result, err := Reconcile(pipelineWith(t, node, filter), inputWith(sources{"Taken.go": "\n"}))
		require.NoError(t, err)
		assert.Equal(t, []string{want}, names(result))
		assert.Contains(t, string(result.Files[want]), fmt.Sprintf("NotImplemented(%q)", want))
	}
}

func TestEntryPoint(t *testing.T) {
	const directive = "//go:generate go tool streamgen generate"
	reconcile := func(pkg, schemaFile string, user, previous sources) map[string][]byte {
		p := pipelineWith(t, "op", filter)
		p.Pipeline.Package = pkg
		result, err := Reconcile(p, Input{SchemaFile: schemaFile, Entries: slices.Collect(maps.Keys(user)), User: bytesOf(user), Previous: bytesOf(previous)})
		require.NoError(t, err)
		delete(result.Files, "op.go")
		return result.Files
	}
	ownMain := sources{"app.go": "package main\nfunc main() {}"}

	assert.Equal(t, bytesOf(sources{"generate.go": "package shop\n\n" + directive + " shop.yml\n"}), reconcile("shop", "shop.yml", nil, nil))
	assert.Equal(t, bytesOf(sources{"generate.go": "package main\n\n" + directive + "\n"}), reconcile("main", "pipeline.yaml", ownMain, nil))
	assert.Empty(t, reconcile("main", "pipeline.yaml", ownMain, sources{"p_gen.go": "package main"}), "a deleted directive stays deleted")
	assert.Contains(t, string(reconcile("main", "my $1.yaml", nil, nil)["main.go"]), directive+` "./my ${DOLLAR}1.yaml"`+"\n")

	completed := string(reconcile("main", "pipeline.yaml", sources{"main.go": "package main\n\n" + directive + "\n"}, nil)["main.go"])
	assert.Equal(t, 1, strings.Count(completed, directive))
	assert.Contains(t, completed, "runtime.Main(NewPipeline())")
}

func TestParameterNames(t *testing.T) {
	for record, want := range map[string]string{
		"Order": "order", "HTTPRequest": "httpRequest", "URL": "url", "Type": "in", "Error": "in", "Out": "in", "Runtime": "in",
	} {
		assert.Equal(t, want, paramName(plan.Param{Type: jen.Id(record)}))
	}
}
