<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>deckwatch</groupId>
    <artifactId>deckwatch-hosts</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>deckwatch-spring-boot</artifactId>
  <description>Runs deckwatch's controllers as beans of a Spring Boot application</description>

  <properties>
    <boot.version>3.5.16</boot.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>${boot.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-actuator</artifactId>
      <version>${boot.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
