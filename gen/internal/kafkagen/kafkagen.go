// Package kafkagen generates the Kafka connectors of sources and sinks.
package kafkagen

import (
	"github.com/dave/jennifer/jen"

	"github.com/streamgen-dev/streamgen/gen/internal/gotype"
	"github.com/streamgen-dev/streamgen/schema"
)

const (
	kafkaPackage = gotype.Runtime + "/connector/kafka"
	cellPackage  = gotype.Runtime + "/format/cell"
)

// Source returns the connector.Source of n. input is its format, a format.ValueDecoder.
func Source(n *schema.Node, input jen.Code) jen.Code {
	k, record := n.Source.Kafka, jen.Id(n.Outputs[0].Record.GoName)
	var s literal
	s.set("Topic", topic(k))
	s.text("Group", k.Group)
	if k.Start == "latest" {
		s.set("Latest", jen.True())
	}
	s.set("Format", input)
	if k.Key != nil {
		s.set("SetKey", setKey(k.Key, record))
		if fields := syntax(n.Source); len(fields) > 0 {
			s.set("KeySyntax", fields.of(jen.Qual(cellPackage, "Syntax")))
		}
		s.text("KeyColumn", k.Key.Column)
	}
	if k.Tombstone != nil {
		s.set("SetTombstone", jen.Func().Params(jen.Id("r").Op("*").Add(record)).Block(
			jen.Id("r").Dot(k.Tombstone.GoName).Op("=").True()))
		s.text("TombstoneColumn", k.Tombstone.Column)
	}
	return s.of(jen.Qual(kafkaPackage, "Source").Index(record))
}

// Sink returns the connector.Sink of n. output is its format, a format.ValueEncoder.
func Sink(n *schema.Node, output jen.Code) jen.Code {
	k, record := n.Sink.Kafka, jen.Id(n.Main().Record().GoName)
	var s literal
	s.set("Topic", topic(k))
	s.set("Format", output)
	if k.Key != nil {
		s.set("AppendKey", appendKey(k.Key, record))
	}
	return s.of(jen.Qual(kafkaPackage, "Sink").Index(record))
}

func topic(k *schema.Kafka) jen.Code {
	var t literal
	t.set("Brokers", jen.Index().String().ValuesFunc(func(g *jen.Group) {
		for _, broker := range k.Brokers {
			g.Lit(broker)
		}
	}))
	t.text("Name", k.Topic)
	if k.TLS != nil {
		var tls literal
		tls.text("CA", k.TLS.CA)
		tls.text("Cert", k.TLS.Cert)
		tls.text("Key", k.TLS.Key)
		t.set("TLS", tls.of(jen.Op("&").Qual(kafkaPackage, "TLS")))
	}
	if k.SASL != nil {
		var sasl literal
		sasl.text("Mechanism", k.SASL.Mechanism)
		sasl.text("Username", k.SASL.Username)
		sasl.text("Password", k.SASL.Password)
		t.set("SASL", sasl.of(jen.Op("&").Qual(kafkaPackage, "SASL")))
	}
	return t.of(jen.Qual(kafkaPackage, "Topic"))
}

// A literal is the fields of a struct, in the order they were set, without those that are zero.
type literal []jen.Code

func (l *literal) set(name string, value jen.Code) { *l = append(*l, jen.Id(name).Op(":").Add(value)) }

func (l *literal) text(name, value string) {
	if value != "" {
		l.set(name, jen.Lit(value))
	}
}

func (l *literal) of(structType *jen.Statement) jen.Code {
	return structType.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, *l...)
}
