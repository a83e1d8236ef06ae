package emit_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/gen/internal/testapp"
	"github.com/streamgen-dev/streamgen/gen/plan"
)

// plausible holds what a user of taken.yaml might call a helper of their own.
var plausible = strings.Fields(`keepOrder codecOrder hashOrder compareOrder putOrder getOrder canonicalOrder
	chainPaid newChainPaid addChainPaid opPaid entrySplit slotDetector sharedDetector stubDetector
	buildPipeline declareStreams pipelineStreams streams
	csvDecodeOrder csvEncodeOrder csvFieldsOrder csvColumnsOrder jsonDecodeOrder jsonEncodeOrder jsonColumnsOrder
	DetectorSeen DetectorSeenState DetectorRules DetectorRulesState RecentState DetectorState DetectorInspector WithDetector WithPaid
	cmp iota csv json cell file follow format connector engine state wire`)

func TestUsersMayDeclarePlausibleNames(t *testing.T) {
	module := testapp.New(t)
	module.Write("taken/own.go", "package main\n\nvar "+strings.Join(plausible, ", ")+" int\n")
	module.Generate("taken", read(t, "testdata/taken.yaml"))
	module.Go("vet", "./...")
}

func TestEveryNameIsReservedOrDocumented(t *testing.T) {
	documented := strings.Fields(`NewPipeline Order DetectorRecent DetectorRecentState DetectorRulesView
		SplitCollector SplitHarness NewSplitHarness
		DetectorKey DetectorCollector DetectorContext DetectorBroadcastContext DetectorBroadcastView DetectorHarness NewDetectorHarness
		Detector_RecentState Detector_SeenState Detector_RulesState Detector_RulesView
		WithDetector Detector_Inspector Detector_State Detector_RecentView Detector_SeenView`)
	var names []string
	for file, code := range files(t, read(t, "testdata/taken.yaml")) {
		tree, err := parser.ParseFile(token.NewFileSet(), file, code, 0)
		require.NoError(t, err)
		names = append(names, topLevelNames(tree)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "_" || strings.HasPrefix(name, plan.Prefix) })
	assert.ElementsMatch(t, documented, names)
}

func topLevelNames(file *ast.File) []string {
	var names []string
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
			return false
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		}
		return true
	})
	return names
}
