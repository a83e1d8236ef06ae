package config

// A Factory makes the values of the user's type for one node.
type Factory struct {
	Pipeline any                 // the identity of the pipeline that it was generated for
	Type     string              // for messages
	Make     func() (any, error) // gives a pointer; nil if the option was given nil
}
