apiVersion: v2
name: common
description: The templates that the charts of all Quintet operators share.
type: library
version: 0.1.0
