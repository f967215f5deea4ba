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
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"
)

type probe struct {
	lock     sync.Mutex
	burst    int
	calls    int
	checksum uint64
	// When each pod was last handled; nil unless the scenario asks.
	times map[string]int64
}

func (p *probe) handle(name, phase string) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.times != nil {
		p.times[name] = time.Now().UnixNano()
	}
	p.checksum += uint64(crc32.ChecksumIEEE([]byte(name + " " + phase)))
	p.calls++
	if p.calls == p.burst {
		fmt.Println("done")
	}
}

func (p *probe) report(cached int) {
	p.lock.Lock()
	defer p.lock.Unlock()
	say("report", map[string]any{
		"calls": p.calls, "checksum": p.checksum, "cached": cached, "stall": nil, "times": p.times,
	})
	p.calls, p.checksum, p.burst = 0, 0, number("BENCH_EVENTS")
}

// run starts the client when the driver says so, and returns when stdin closes.
func run(client func(*probe) cache.Store) {
	p := &probe{burst: number("BENCH_BURST")}
	if os.Getenv("BENCH_SCENARIO") == "latency" {
		p.times = map[string]int64{}
	}
	say("ready", versions())
	var store cache.Store
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "start" {
			store = client(p)
		} else {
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

func number(variable string) int {
	value, err := strconv.Atoi(os.Getenv(variable))
	check(err)
	return value
}

func say(word string, payload any) {
	text, err := json.Marshal(payload)
	check(err)
	fmt.Println(word, string(text))
}
