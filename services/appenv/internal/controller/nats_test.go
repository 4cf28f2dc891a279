package controller_test

import (
	"encoding/json"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// relay stands between the operator and NATS. It hangs up on every connection until it is opened.
type relay struct {
	net.Listener
	open    atomic.Bool
	relayed atomic.Int32
}

func (r *relay) serve(backend string) {
	for {
		front, err := r.Accept()
		if err != nil {
			return
		}
		go func() {
			defer front.Close()
			if !r.open.Load() {
				return
			}
			if back, err := net.Dial("tcp", backend); err == nil {
				defer back.Close()
				r.relayed.Add(1)
				go func() { _, _ = io.Copy(front, back) }()
				_, _ = io.Copy(back, front)
			}
		}()
	}
}

func TestAppliesGoOnWhileNATSIsDownAndAreAnnouncedWhenItIsBack(t *testing.T) {
	withHosts(t)
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, Username: "user", Password: "pass", NoSigs: true,
	})
	require.NoError(t, err)
	server.Start()
	t.Cleanup(server.Shutdown)
	require.True(t, server.ReadyForConnections(testenv.Timeout))
	n := newTenant(t)
	consumer, err := nats.Connect(server.ClientURL(), nats.UserInfo("user", "pass"), nats.Timeout(testenv.Timeout))
	require.NoError(t, err)
	t.Cleanup(consumer.Close)
	events, err := consumer.SubscribeSync("os.application." + n.owner)
	require.NoError(t, err)
	require.NoError(t, consumer.Flush())

	between := &relay{}
	between.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = between.Close() })
	go between.serve(server.Addr().String())
	host, port, err := net.SplitHostPort(between.Addr().String())
	require.NoError(t, err)
	runWith(t, map[string]string{"NATS_HOST": host, "NATS_PORT": port, "NATS_USERNAME": "user", "NATS_PASSWORD": "pass"}, nil)

	source := n.system("HOST", "0")
	app, manager := n.olaresApp("wiki", "running", n.synced("HOST", "0"))
	var ids []any
	apply := func(value, config string) {
		n.patch(manager, fields{"spec": fields{"config": config}, "status": fields{"state": "running"}})
		n.set(source, value)
		n.waitDelivered(app, "HOST", value)
		n.reload(manager)
		ids = append(ids, manager.Object["status"].(fields)["opId"])
	}
	apply("1", `{"TITLE":"Wiki","password":"secret"}`)
	apply("2", `not JSON`)
	between.open.Store(true)
	apply("3", ``)

	for i, id := range ids {
		message, err := events.NextMsg(testenv.Timeout)
		require.NoError(t, err)
		var got fields
		require.NoError(t, json.Unmarshal(message.Data, &got))
		want := fields{
			"eventID": got["eventID"], "createTime": got["createTime"], "name": "wiki", "user": n.owner, "rawAppName": "wiki",
			"type": "app", "opType": "applyEnv", "state": "applyingEnv", "opID": id,
		}
		if i == 0 {
			want["title"] = "Wiki"
		}
		assert.Equal(t, want, got)
		assert.Regexp(t, `^`+n.owner+`-wiki-\d{13}$`, got["eventID"])
		_, err = time.Parse(time.RFC3339Nano, got["createTime"].(string))
		assert.NoError(t, err)
	}
	assert.EqualValues(t, 1, between.relayed.Load(), "connections")
}
