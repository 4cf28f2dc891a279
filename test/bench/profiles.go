package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

const pprofPath = "/debug/pprof/"

// saveProfile does nothing unless the process is profiled.
func (c *cluster) saveProfile(ctx context.Context, p *process, query, file string) error {
	if p.pprof == "" {
		return nil
	}
	profile, err := fetchOnceUp(ctx, "http://"+p.pprof+pprofPath+query)
	if err != nil {
		return err
	}
	return c.writeProfile(file, profile)
}

func (c *cluster) saveServerProfile(ctx context.Context, query, file string) error {
	if c.profiles == "" {
		return nil
	}
	profile, err := c.admin.client.Get().RequestURI(pprofPath + query).DoRaw(ctx)
	if err != nil {
		return err
	}
	return c.writeProfile(file, profile)
}

func (c *cluster) writeProfile(file string, profile []byte) error {
	return errors.Join(os.MkdirAll(c.profiles, 0o755), os.WriteFile(filepath.Join(c.profiles, file), profile, 0o644))
}
