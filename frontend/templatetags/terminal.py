"""Filters for commands, file edits and diffs."""

from django import template

from frontend.terminal import diff_html, edit_lines, output_gist, output_html

register = template.Library()

for _function in (diff_html, edit_lines, output_gist, output_html):
    register.filter(_function.__name__, _function)
