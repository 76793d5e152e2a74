#!/bin/sh
. "$1"
printf '{"word": "%s"}\n' "$word"
