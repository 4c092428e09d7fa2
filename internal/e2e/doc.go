// Package e2e tests the built program from outside, through real brokers.
package e2e
