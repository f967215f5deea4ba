"""The Python clients, and the probe through which they talk to the driver."""
