"""Tests of the Kotlin library, through its jar."""
