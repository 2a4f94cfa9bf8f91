package hub

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// A Delivery is one webhook. The hub sends none itself: its caller does, and so can lose, repeat and reorder them.
type Delivery struct {
	ID, Event, Signature string
	Body                 []byte
}

// Sign makes a delivery of a payload, as GitHub would with that webhook secret.
func Sign(secret, event string, body []byte) Delivery {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return Delivery{ID: rand.Text(), Event: event, Signature: "sha256=" + hex.EncodeToString(mac.Sum(nil)), Body: body}
}

// Send posts the delivery, and returns the status of the reply.
func (d Delivery) Send(client *http.Client, url string) (int, error) {
	req, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(d.Body))
	if err != nil {
		return 0, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Github-Event": {d.Event}, "X-Github-Delivery": {d.ID}, "X-Hub-Signature-256": {d.Signature}}
	response, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = new(bytes.Buffer).ReadFrom(response.Body)
	return response.StatusCode, err
}

// Deliveries returns an App's webhooks since it was last called, oldest first. Those for the App's own deeds are among them.
func (h *Hub) Deliveries(slug string) []Delivery {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.repos {
		_ = r.catchUp() // The next request reports the failure.
	}
	a := h.apps[slug]
	pending := a.deliveries
	a.deliveries = nil
	return pending
}

// deliver queues a webhook, if the App has subscribed to it. One with no manifest has subscribed to all.
func (a *app) deliver(in *installation, event string, p payload) {
	if a.manifest != nil && !slices.Contains(a.manifest.Events, event) && !strings.HasPrefix(event, "installation") {
		return
	}
	p.Installation.ID = in.id
	body, _ := json.Marshal(p) // It has only strings, numbers and times.
	a.deliveries = append(a.deliveries, Sign(a.secret, event, body))
}

// send tells every App that is installed on the repository.
func (r *Repo) send(event, sender string, p payload) {
	for _, a := range r.hub.apps {
		r.sendTo(a, event, sender, p)
	}
}

func (r *Repo) sendTo(a *app, event, sender string, p payload) {
	if in := a.installations[r.owner]; in != nil && slices.Contains(in.repos, r) {
		p.Sender, p.Repository = r.hub.user(sender), new(r.json())
		a.deliver(in, event, p)
	}
}
