package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	variable  = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)
	topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)
)

// readKafka reads the keys that sources and sinks share.
func (d *draft) readKafka(k *Kafka, record *Record, keys []string) *object {
	o := d.child("kafka", keys)
	o.require("brokers", "topic")
	brokers, _ := o.someWords("brokers")
	for _, broker := range brokers {
		o.checkVariables(broker)
		k.Brokers = append(k.Brokers, broker.Value)
	}
	k.Topic = o.setting("topic")
	if k.Topic != "" && !strings.Contains(k.Topic, "${") && !topicName.MatchString(k.Topic) {
		o.wrong("topic", "at most 249 ASCII letters, digits, dots, underscores and hyphens")
	}
	if o.text("key") != "" {
		k.Key = o.keyPath(o.get("key"), record)
	}
	k.TLS = readTLS(o)
	if o.has("sasl") {
		k.SASL = readSASL(o.child("sasl", saslKeys))
	}
	return o
}

func (d *draft) readKafkaSource(k *Kafka, record *Record) {
	o := d.readKafka(k, record, kafkaSourceKeys)
	k.Group = o.setting("group")
	k.Start = cmp.Or(o.choice("start", kafkaStarts), "earliest")
	if o.lacks("key") {
		o.refuse(`needs "key", the field that says which row is deleted`, "tombstone")
	}
	for i, f := range k.Key {
		switch {
		case f.Type.Nullable && i < len(k.Key)-1:
			o.errorf("key", "%q may be null, and a message's key cannot fill in the rest of it; read the key into a field of its own", k.Key[:i+1].Name())
		case f.Meta != "" && i == 0:
			o.errorf("key", "%q is filled from meta: %s, and cannot be the message's key too", f.Name, f.Meta)
		}
	}
	if o.text("tombstone") == "" {
		return
	}
	switch k.Tombstone = o.field(o.get("tombstone"), o.text("tombstone"), record); {
	case k.Tombstone == nil:
	case !k.Tombstone.Type.Is(Bool):
		o.errorf("tombstone", "tombstone names a bool field, and %q has type %s", k.Tombstone.Name, k.Tombstone.Type)
	case k.Tombstone.Meta != "":
		o.errorf("tombstone", "%q is filled from meta: %s, and cannot mark tombstones too", k.Tombstone.Name, k.Tombstone.Meta)
	case slices.Equal(k.Key, Path{k.Tombstone}):
		o.errorf("tombstone", "tombstone and key must be different fields")
	}
}

func readTLS(kafka *object) *TLS {
	if v := kafka.get("tls"); v == nil || v.Kind != yaml.MappingNode {
		if kafka.boolean("tls", false) {
			return &TLS{}
		}
		return nil
	}
	o := kafka.child("tls", tlsKeys)
	if o.has("cert") || o.has("key") {
		o.require("cert", "key")
	}
	return &TLS{CA: o.setting("ca"), Cert: o.setting("cert"), Key: o.setting("key")}
}

func readSASL(o *object) *SASL {
	o.require(saslKeys...)
	s := &SASL{Mechanism: o.choice("mechanism", mechanisms), Username: o.setting("username"), Password: o.text("password")}
	if variable.FindString(s.Password) != s.Password {
		// The message must not repeat the value.
		o.errorf("password", `password must be one environment variable, such as "${KAFKA_PASSWORD}", so that the secret stays out of generated code`)
	}
	return s
}

// setting returns text in which ${VAR} is replaced at run time.
func (o *object) setting(key string) string {
	s := o.text(key)
	if s != "" {
		o.checkVariables(o.get(key))
	}
	return s
}

func (o *object) checkVariables(v *yaml.Node) {
	if strings.Contains(variable.ReplaceAllString(v.Value, "_"), "${") {
		o.errorAt(v, "%q has a malformed variable; write ${NAME}, with letters, digits and underscores", v.Value)
	}
}

// findTombstone lets a Kafka source above a lookup, with the same record, delete its rows.
func (p *parser) findTombstone(in *input, record *Record) {
	for _, source := range p.mainSourcesOf(in.From) {
		k := source.Source.Kafka
		if k == nil || k.Tombstone == nil || k.Key == nil || source.Outputs[0].Record != record {
			continue
		}
		switch {
		case slices.ContainsFunc(in.Key.Paths, func(path Path) bool { return !path.isWithin(k.Key) }):
			in.errorf("key", "a tombstone of %s carries only %q, so it could not delete a row by this key; make that field the key", source.what, k.Key.Name())
		case in.Tombstone != nil && in.Tombstone != k.Tombstone:
			in.errorf("from", "its sources mark tombstones in different fields, %q and %q; use one", in.Tombstone.Name, k.Tombstone.Name)
		}
		in.Tombstone = k.Tombstone
	}
}
