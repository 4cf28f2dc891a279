package controller

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quintet-dev/quintet/pkg/testenv"
)

// browser drives one tab of Chromium through its DevTools pipe.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int
}

func startBrowser(t *testing.T) *browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH: this test needs a real browser")
	}
	// Not t.TempDir, whose removal fails the test if a helper process of the browser writes a last file.
	profile, err := os.MkdirTemp("", "chromium-")
	require.NoError(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	theirInput, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, theirOutput, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(2*testenv.Timeout)))
	process := exec.Command(chromium, args...)
	process.ExtraFiles = []*os.File{theirInput, theirOutput}
	require.NoError(t, process.Start())
	theirInput.Close()
	theirOutput.Close()
	t.Cleanup(func() {
		commands.Close() // which ends the browser
		_ = process.Wait()
		replies.Close()
		_ = os.RemoveAll(profile)
	})

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	b.call(t, "Browser.grantPermissions", object{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	tab := b.call(t, "Target.createTarget", object{"url": "about:blank"})
	b.session = b.call(t, "Target.attachToTarget", object{"targetId": tab["targetId"], "flatten": true})["sessionId"].(string)
	b.call(t, "Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return b
}

type object = map[string]any

func (b *browser) call(t require.TestingT, method string, params object) object {
	b.sent++
	command := object{"id": b.sent, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	require.NoError(t, err)
	_, err = b.commands.Write(append(text, 0))
	require.NoError(t, err)
	for {
		text, err := b.replies.ReadBytes(0)
		require.NoError(t, err)
		var reply struct {
			ID            int
			Result, Error object
		}
		require.NoError(t, json.Unmarshal(text[:len(text)-1], &reply))
		if reply.ID == b.sent {
			require.Nil(t, reply.Error, method)
			return reply.Result
		}
	}
}

func (b *browser) evaluate(t require.TestingT, script string) any {
	reply := b.call(t, "Runtime.evaluate", object{
		"expression": script, "returnByValue": true, "awaitPromise": true, "userGesture": true,
	})
	require.Nil(t, reply["exceptionDetails"], script)
	return reply["result"].(object)["value"]
}

// expect waits until the elements that match selector have these values of a property.
func (b *browser) expect(selector, property string, want ...any) {
	b.t.Helper()
	testenv.Eventually(b.t, func(c *assert.CollectT) {
		require.Equal(c, "complete", b.evaluate(c, "document.readyState"))
		assert.Equal(c, append([]any{}, want...),
			b.evaluate(c, "[...document.querySelectorAll(`"+selector+"`)].map(e => e."+property+")"))
	})
}

// screenshot saves a picture of the page, if SCREENSHOTS names a folder.
func (b *browser) screenshot(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		data := b.call(b.t, "Page.captureScreenshot", object{"captureBeyondViewport": true})["data"]
		picture, err := base64.StdEncoding.DecodeString(data.(string))
		require.NoError(b.t, err)
		require.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}
