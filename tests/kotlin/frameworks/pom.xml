<?xml version="1.0" encoding="UTF-8"?>
<!-- Two users' applications. tests/support/frameworks.py copies them out of the checkout, and fills src/. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>applications</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <modules>
    <module>spring</module>
    <module>micronaut</module>
  </modules>
</project>
