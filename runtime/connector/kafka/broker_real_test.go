//go:build kafka

package kafka_test

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// A broker is one node of Apache Kafka, which the tests use in turn.
type broker struct {
	address     string
	dir         string
	port        int // then the controller's, then the secure one
	certificate certificate
	process     *exec.Cmd
	exited      chan struct{}
}

var shared broker

func TestMain(m *testing.M) {
	var err error
	if shared.dir, err = os.MkdirTemp("", "streamgen-kafka"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared.dir)
	defer shared.kill()
	m.Run()
}

func newBroker(t testing.TB) *broker {
	b := &shared
	if b.port == 0 {
		b.port, b.certificate = freePorts(t, 3), newCertificate(t, b.dir)
		b.address = fmt.Sprintf("127.0.0.1:%d", b.port)
		settings := fmt.Sprintf(`
listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=%s
ssl.truststore.type=PEM
ssl.truststore.location=%s
listener.name.sasl_ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=%q;
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`, b.port, b.port+1, b.port+2, b.certificate.keyFile, b.certificate.file, user, password)
		require.NoError(t, os.WriteFile(filepath.Join(b.dir, "extra.properties"), []byte(settings), 0o600))
	}
	if b.process == nil {
		b.start(t)
	}
	return b
}

// newSecureBroker returns the address of a listener that wants a client certificate and SASL.
func newSecureBroker(t testing.TB) (address string, c certificate) {
	b := newBroker(t)
	admin := kadm.NewClient(b.client(t))
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: user, Mechanism: mechanism, Iterations: 4096, Password: password}})
		require.NoError(t, err)
		require.NoError(t, altered.Error())
	}
	(&topic{t: t, name: secureTopic, admin: admin}).create(1)
	return fmt.Sprintf("127.0.0.1:%d", b.port+2), b.certificate
}

// freePorts returns the first of n ports in a row, below those that outgoing connections take.
func freePorts(t testing.TB, n int) int {
	for port, run := 20000+os.Getpid()%10000, 0; port < 32000; port++ {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			run = 0
			continue
		}
		listener.Close()
		if run++; run == n {
			return port - n + 1
		}
	}
	require.FailNow(t, "no free ports")
	return 0
}

func (b *broker) start(t testing.TB) {
	log, err := os.Create(filepath.Join(b.dir, "log"))
	require.NoError(t, err)
	defer log.Close()
	b.process = exec.Command("../../../.ci/kafka", "serve", b.dir, strconv.Itoa(b.port))
	b.process.Stdout, b.process.Stderr = log, log
	require.NoError(t, b.process.Start())
	b.exited = make(chan struct{})
	go func() {
		defer close(b.exited)
		_ = b.process.Wait()
	}()
	client := b.client(t, kgo.RequestRetries(0))
	for deadline := time.After(3 * time.Minute); client.Ping(t.Context()) != nil; {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-deadline:
			_ = b.process.Process.Kill()
		case <-b.exited:
			said, _ := os.ReadFile(log.Name())
			require.FailNow(t, "Kafka did not start", string(said))
		}
	}
}

// kill sends SIGKILL.
func (b *broker) kill() {
	if b.process != nil {
		_ = b.process.Process.Kill()
		<-b.exited
		b.process = nil
	}
}

// hang sends SIGSTOP.
func (b *broker) hang(t testing.TB) (wake func()) {
	require.NoError(t, b.process.Process.Signal(syscall.SIGSTOP))
	wake = sync.OnceFunc(func() { require.NoError(t, b.process.Process.Signal(syscall.SIGCONT)) })
	t.Cleanup(wake)
	return wake
}

// inParallel does nothing, since there is one broker.
func inParallel(*testing.T) {}

// compact has nothing to do: the log cleaner is always at work.
func (*broker) compact() {}

const explainsWrongPassword = true

// A log that lost its tail and was written on looks, to a reader, like a position beyond the end
// of its epoch. kfake does not check for that.
func TestGoesBackToWhereTheLogForks(t *testing.T) {
	b := newBroker(t)
	topic := b.topic(t, 1)
	topic.send(rows(0, 0, 3)...)
	first := open(t, rowSource(topic.place()), nil)
	first.catchUp(0)
	first.close()
	binary.BigEndian.PutUint64(first.saved[topic.name+"/0"][16:], 50)

	second := open(t, rowSource(topic.place()), first.saved)
	second.log.await(t, "from=50 to=3")
	topic.send(rows(0, 3, 5)...)
	require.Equal(t, span(3, 5), second.read(0, 2).ids())
}
