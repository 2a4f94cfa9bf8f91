// Package model is a scripted model server, for the demo and the tests.
//
// It speaks Anthropic's Messages and OpenAI's Responses and Chat Completions, streamed or not, so a real
// coding-agent CLI can run against it. A script sees and answers all three alike.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// Key is the credential that a server from [Start] accepts.
const Key = "sk-stand-in-6c1f0e7b2a9d4358"

// A Wire is an API's format.
type Wire string

// The formats.
const (
	Messages  Wire = "messages"
	Responses Wire = "responses"
	Chat      Wire = "chat"
)

// A Request is what a client asked, whatever the wire.
type Request struct {
	Wire    Wire
	Prompt  string // all the user's text, with whatever the CLI put round it
	System  string
	Model   string
	Key     string   // the credential that came with it
	Tools   []string // the names of the tools on offer
	Results []string // what the tools have returned so far in this conversation
	Header  http.Header
	Body    string
}

// A Server answers each request as its script says.
type Server struct {
	URL string // without /v1

	key    string
	script func(Request) Reply
	http   *http.Server

	mu       sync.Mutex
	requests []Request
}

// Start serves script on loopback, to clients that send [Key]. The script may be called from several goroutines.
func Start(script func(Request) Reply) (*Server, error) { return StartWithKey(Key, script) }

// StartWithKey is Start with another key. With "" it asks for none, like a local model.
func StartWithKey(key string, script func(Request) Reply) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the scripted model: %w", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String(), key: key, script: script}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.handler(Messages, readMessages))
	mux.Handle("POST /v1/responses", s.handler(Responses, readResponses))
	mux.Handle("POST /v1/chat/completions", s.handler(Chat, readChat))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Env returns the variables with which an operator would name this server as both providers.
func (s *Server) Env() environ.Vars {
	return environ.Vars{"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": s.key, "OPENAI_BASE_URL": s.URL + "/v1", "OPENAI_API_KEY": s.key}
}

// Close stops the server and ends its connections.
func (s *Server) Close() { _ = s.http.Close() }

// Requests returns all that came, rejected ones too, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// An exchange is a request, and the way to answer it on its wire.
type exchange struct {
	Request
	stream bool
	render func(id string, turn turn, usage Usage) (whole object, events []object)
}

// An object is JSON on its way out. The wires have dozens of shapes, each used once.
type object map[string]any

func (s *Server) handler(wire Wire, read func(http.Header, []byte) (exchange, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		x, invalid := read(r.Header, body)
		x.Wire, x.Header, x.Body = wire, r.Header, string(body)
		x.Key = cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		s.mu.Lock()
		s.requests = append(s.requests, x.Request)
		id := fmt.Sprintf("%06d", len(s.requests))
		s.mu.Unlock()
		switch {
		case s.key != "" && x.Key != s.key:
			Error{Status: http.StatusUnauthorized, Code: "authentication_error", Message: "Incorrect API key provided: " + x.Key}.write(w, wire)
		case invalid != nil:
			invalidRequest(invalid).write(w, wire)
		default:
			x.answer(w, id, s.script(x.Request))
		}
	}
}

func (x exchange) answer(w http.ResponseWriter, id string, reply Reply) {
	if reply.Error != nil {
		reply.Error.write(w, x.Wire)
		return
	}
	turn, err := reply.turn(x.Request)
	if err != nil {
		invalidRequest(err).write(w, x.Wire)
		return
	}
	whole, events := x.render(id, turn, cmp.Or(reply.Usage, DefaultUsage))
	if !x.stream {
		writeJSON(w, http.StatusOK, whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
		_ = http.NewResponseController(w).Flush()
	}
	if x.Wire == Chat {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

func encode(o object) string {
	text, err := json.Marshal(o)
	if err != nil {
		panic(err) // turn has checked the only JSON that comes from a script
	}
	return string(text)
}
