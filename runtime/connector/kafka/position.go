package kafka

import "encoding/binary"

// A position is where a partition resumes. A checkpoint holds its fields in order, big-endian.
type position struct {
	TopicID [16]byte // zero if the cluster has no topic IDs
	Offset  int64    // of the next message
	Epoch   int32    // the leader epoch of the message at Offset-1, or noEpoch
}

const noEpoch = -1

func (p position) encode() []byte {
	encoded := append(make([]byte, 0, 28), p.TopicID[:]...)
	encoded = binary.BigEndian.AppendUint64(encoded, uint64(p.Offset))
	return binary.BigEndian.AppendUint32(encoded, uint32(p.Epoch))
}

func decodePosition(encoded []byte) (p position, ok bool) {
	n, err := binary.Decode(encoded, binary.BigEndian, &p)
	return p, err == nil && n == len(encoded)
}

// differ reports whether two topic IDs are known to be those of different topics.
func differ(a, b [16]byte) bool { return a != b && a != [16]byte{} && b != [16]byte{} }
