//go:build !kafka

package kafka_test

import (
	"crypto/tls"
	"flag"
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
)

// A broker is an in-process stand-in for a cluster, which one test has to itself.
type broker struct {
	address string
	cluster *kfake.Cluster
	options []kfake.Opt
	gate    sync.RWMutex // locked while it hangs
}

func newBroker(t testing.TB, options ...kfake.Opt) *broker {
	b := new(broker)
	b.options = append([]kfake.Opt{kfake.NumBrokers(1), kfake.DataDir(t.TempDir()), kfake.ListenFn(b.listen)}, options...)
	b.start(t)
	t.Cleanup(b.kill)
	_, port, err := net.SplitHostPort(b.address)
	require.NoError(t, err)
	number, err := strconv.Atoi(port)
	require.NoError(t, err)
	b.options = append(b.options, kfake.Ports(number))
	return b
}

// newSecureBroker returns the address of a broker that wants a client certificate and SASL.
func newSecureBroker(t testing.TB) (address string, c certificate) {
	c = newCertificate(t, t.TempDir())
	options := []kfake.Opt{
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{c.pair}, ClientCAs: c.pool, ClientAuth: tls.RequireAndVerifyClientCert}),
		kfake.EnableSASL(), kfake.SeedTopics(1, secureTopic),
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		options = append(options, kfake.Superuser(mechanism, user, password))
	}
	return newBroker(t, options...).address, c
}

func (b *broker) start(t testing.TB) {
	var err error
	b.cluster, err = kfake.NewCluster(b.options...)
	require.NoError(t, err)
	b.address = b.cluster.ListenAddrs()[0]
}

func (b *broker) kill() { b.cluster.Close() }

// hang leaves connections open, and lets nothing through until wake.
func (b *broker) hang(t testing.TB) (wake func()) {
	b.gate.Lock()
	wake = sync.OnceFunc(b.gate.Unlock)
	t.Cleanup(wake)
	return wake
}

func (b *broker) listen(network, address string) (net.Listener, error) {
	listener, err := net.Listen(network, address)
	return gatedListener{listener, &b.gate}, err
}

type gatedListener struct {
	net.Listener
	gate *sync.RWMutex
}

func (l gatedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return gatedConn{conn, l.gate}, err
}

type gatedConn struct {
	net.Conn
	gate *sync.RWMutex
}

func (c gatedConn) pass() {
	c.gate.RLock()
	defer c.gate.RUnlock()
}

func (c gatedConn) Read(p []byte) (int, error) {
	defer c.pass()
	return c.Conn.Read(p)
}

func (c gatedConn) Write(p []byte) (int, error) {
	c.pass()
	return c.Conn.Write(p)
}

// The tests mostly wait, so more of them run at once than there may be cores.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // the flag exists, and the command line still overrides it
	m.Run()
}

// inParallel is for tests that mostly wait.
func inParallel(t *testing.T) { t.Parallel() }

func (b *broker) compact() { b.cluster.Compact() }

// kfake hangs up on a wrong password, where Kafka says what is wrong.
const explainsWrongPassword = false
