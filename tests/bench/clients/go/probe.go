// The client's side of the line protocol.

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
)

var onCluster = os.Getenv("BENCH_SCENARIO") == "cluster"

type probe struct {
	lock     sync.Mutex
	burst    int
	calls    int
	checksum uint64
	// When each pod was last handled; nil unless the driver asks.
	times map[string]int64
}

func (p *probe) handle(name, seen string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.times != nil {
		p.times[name] = time.Now().UnixNano()
	}
	p.checksum += uint64(crc32.ChecksumIEEE([]byte(name + " " + seen)))
	p.calls++
	if p.calls == p.burst {
		fmt.Println("done")
	}
}

func (p *probe) expect(calls int, timed bool) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.burst, p.times = calls, nil
	if timed {
		p.times = map[string]int64{}
	}
	fmt.Println("expecting")
}

func (p *probe) report(cached int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	say("report", map[string]any{
		"calls": p.calls, "checksum": p.checksum, "cached": cached, "stall": nil, "times": p.times,
	})
	p.calls, p.checksum, p.burst = 0, 0, number(os.Getenv("BENCH_EVENTS"))
}

// run starts the client when the driver says so, and returns when stdin closes.
func run(client func(*probe) cache.Store) {
	p := &probe{burst: number(os.Getenv("BENCH_BURST"))}
	say("ready", versions())
	var store cache.Store
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		switch words := strings.Fields(lines.Text()); words[0] {
		case "start":
			store = client(p)
		case "expect":
			p.expect(number(words[1]), len(words) > 2)
		case "list":
			for range number(words[1]) {
				readAll(p, store)
			}
		default:
			p.report(len(store.ListKeys()))
		}
	}
}

func versions() string {
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if module.Path == "k8s.io/client-go" {
			return "client-go " + module.Version + ", " + runtime.Version()
		}
	}
	return runtime.Version()
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	check(err)
	return value
}

func say(word string, payload any) {
	text, err := json.Marshal(payload)
	check(err)
	fmt.Println(word, string(text))
}
