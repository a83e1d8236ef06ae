package kafka_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/streamgen-dev/streamgen/runtime/connector/kafka"
)

const (
	secureTopic = "secure"
	user        = "ada"
	password    = "open-$esame"
)

// A certificate signs itself, and serves the broker, the client and their trust in each other.
type certificate struct {
	file, keyFile string
	pair          tls.Certificate
	pool          *x509.CertPool
}

func newCertificate(t testing.TB, dir string) certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})

	c := certificate{file: filepath.Join(dir, "cert.pem"), keyFile: filepath.Join(dir, "key.pem"), pool: x509.NewCertPool()}
	require.NoError(t, os.WriteFile(c.file, certPEM, 0o600))
	require.NoError(t, os.WriteFile(c.keyFile, append(keyPEM, certPEM...), 0o600)) // Kafka wants both in one file
	c.pair, err = tls.X509KeyPair(certPEM, keyPEM)
	require.NoError(t, err)
	c.pool.AppendCertsFromPEM(certPEM)
	return c
}

func TestTLSAndSASL(t *testing.T) {
	address, c := newSecureBroker(t)
	t.Setenv("BROKERS", address+", "+address)
	t.Setenv("PASSWORD", password+"\n")
	place := func(mechanism string) kafka.Topic {
		return kafka.Topic{
			Brokers: []string{"${BROKERS}"}, Name: secureTopic,
			TLS:  &kafka.TLS{CA: c.file, Cert: c.file, Key: c.keyFile},
			SASL: &kafka.SASL{Mechanism: mechanism, Username: user, Password: "${PASSWORD}"},
		}
	}
	for i, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		t.Run(mechanism, func(t *testing.T) {
			w, err := openSink(t, place(mechanism), nil)
			require.NoError(t, err)
			require.NoError(t, write(bounded(t), w, row{}))
			require.NoError(t, w.Flush(bounded(t)))
			assert.Len(t, open(t, rowSource(place(mechanism)), nil).catchUp(0).bad, i+1)

			if explainsWrongPassword {
				t.Setenv("PASSWORD", "wrong-secret")
				r := newRun(t)
				err = r.open(rowSource(place(mechanism)), nil)
				require.ErrorContains(t, err, "refused the credentials")
				assert.NotContains(t, err.Error()+r.log.String(), "wrong-secret")
			}
		})
	}
	t.Run("unknown authority", func(t *testing.T) {
		wrong := place("plain")
		wrong.TLS.CA = newCertificate(t, t.TempDir()).file
		require.ErrorContains(t, newRun(t).open(rowSource(wrong), nil), "check kafka.tls.ca")
	})
	t.Run("no client certificate", func(t *testing.T) {
		wrong := place("plain")
		wrong.TLS = &kafka.TLS{CA: c.file}
		require.ErrorContains(t, newRun(t).open(rowSource(wrong), nil), "refused the TLS handshake")
	})
}

func TestSettingsAreCheckedWithoutBeingShown(t *testing.T) {
	b := newBroker(t)
	t.Setenv("PEM", "-----BEGIN PRIVATE KEY-----\nsecret")
	t.Setenv("EMPTY", "")
	here := []string{b.address}
	for want, place := range map[string]kafka.Topic{
		"kafka.brokers needs the environment variable STREAMGEN_UNSET": {Brokers: []string{"${STREAMGEN_UNSET}"}},
		"kafka.sasl.password needs the environment variable EMPTY":     {Brokers: here, SASL: &kafka.SASL{Password: "${EMPTY}"}},
		"kafka.brokers takes host:port":                                {Brokers: []string{"kafka://ada:secret@" + b.address}},
		"kafka.tls.key takes the path":                                 {Brokers: here, TLS: &kafka.TLS{Cert: "security_test.go", Key: "${PEM}"}},
		"holds no PEM certificate":                                     {Brokers: here, TLS: &kafka.TLS{CA: "topic.go"}},
	} {
		_, sinkErr := openSink(t, place, nil)
		for _, err := range []error{sinkErr, newRun(t).open(rowSource(place), nil)} {
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "secret")
		}
	}
}
