package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/literal"
	"github.com/streamgen-dev/streamgen/gen/plan"
)

// FlinkWorker returns the file that, beside those of Files, makes the program a worker of a Flink
// job. It declares no name, so none can clash with the user's.
func FlinkWorker(p *plan.Plan) ([]byte, error) {
	e, job := newEmitter(p), p.FlinkJob()
	var vertices, links []jen.Code
	for _, v := range job.Vertices {
		vertices = append(vertices, flinkVertex(v))
	}
	for _, l := range job.Links {
		links = append(links, flinkLink(l))
	}
	f := e.file("flink")
	declare(f, "", jen.Func().Id("init").Params().Block(engine("Runner").Op("=").Add(flink("Runner")).Call(flink("Plan").Add(literal.Lines(
		field("Name", jen.Lit(p.Pipeline.Name)),
		field("Vertices", jen.Index().Add(flink("Vertex"), literal.Lines(vertices...))),
		field("Links", jen.Index().Add(flink("Link"), literal.Lines(links...))),
	)))))
	return e.render(f)
}

func flink(name string) *jen.Statement { return jen.Qual(flinkPackage, name) }

func flinkVertex(v *plan.Vertex) jen.Code {
	var nodes []string
	for _, n := range v.Nodes {
		nodes = append(nodes, n.Name)
	}
	fields := []jen.Code{
		field("Name", jen.Lit(v.Name)), field("UID", jen.Lit(v.UID)), field("Duty", flink(string(v.Duty))),
		field("SlotGroup", jen.Lit(v.SlotGroup)), field("Stateful", jen.Lit(v.Stateful)), field("Nodes", literal.Strings(nodes)),
	}
	if v.SizedBy != nil {
		fields = append(fields, field("SizedBy", jen.Lit(v.SizedBy.Name)))
	}
	return jen.Values(fields...)
}

func flinkLink(l plan.Link) jen.Code {
	fields := []jen.Code{
		field("From", jen.Lit(l.From.Index)), field("To", jen.Lit(l.To.Index)),
		field("Route", flink(string(l.Route))), field("FromAll", jen.Lit(l.FromAll)),
	}
	if l.Node != nil {
		fields = append(fields, field("Node", jen.Lit(l.Node.Name)), field("Input", jen.Lit(l.Input)), field("Stream", jen.Lit(l.Stream)))
	}
	return jen.Values(fields...)
}
