package loopback_test

import (
	"testing"

	"github.com/provedby/provedby/internal/loopback"
)

func TestIs(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost:80": true, "127.0.0.1": true, "127.8.0.1:8790": true,
		"::1": true, "[::1]": true, "[::1]:80": true,
		"": false, ":8790": false, "0.0.0.0:8790": false, "[::]:80": false, "192.0.2.1": false,
		"localhost.example": false, "127.0.0.1.example": false,
	} {
		if got := loopback.Is(host); got != want {
			t.Errorf("Is(%q) = %v, want %v", host, got, want)
		}
	}
}
