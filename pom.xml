<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
	xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<groupId>dev.sluice</groupId>
	<artifactId>sluice-parent</artifactId>
	<version>0.1.0-SNAPSHOT</version>
	<packaging>pom</packaging>

	<name>Sluice</name>
	<description>Redis Streams as a dependable message broker for Spring Boot</description>

	<licenses>
		<license>
			<name>Apache License, Version 2.0</name>
			<url>https://www.apache.org/licenses/LICENSE-2.0</url>
		</license>
	</licenses>

	<modules>
		<module>testbed</module>
		<module>embedded-server</module>
		<module>core</module>
		<module>autoconfigure</module>
		<module>starter</module>
		<module>starter-test</module>
		<module>sample-app</module>
		<module>system-tests</module>
		<module>benchmarks</module>
	</modules>

	<properties>
		<maven.compiler.release>17</maven.compiler.release>
		<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
		<spring-boot.version>4.2.0</spring-boot.version>
		<archunit.version>1.5.1</archunit.version>
		<!-- The last release that runs on JDK 17 -->
		<error-prone.version>2.42.0</error-prone.version>
		<luaj.version>3.0.1</luaj.version>
		<nullaway.version>0.13.8</nullaway.version>
		<redisson.version>4.8.0</redisson.version>
		<error-prone.options>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepOpt:NullAway:OnlyNullMarked=true</error-prone.options>
		<nullaway.options>-Xep:NullAway:ERROR -Xep:RequireExplicitNullMarking:ERROR -XepOpt:NullAway:CustomContractAnnotations=org.springframework.lang.Contract</nullaway.options>
		<!-- Test JVMs are short-lived: the optimizing compiler would cost more than it gains -->
		<argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g</argLine>
	</properties>

	<dependencyManagement>
		<dependencies>
			<dependency>
				<groupId>org.springframework.boot</groupId>
				<artifactId>spring-boot-dependencies</artifactId>
				<version>${spring-boot.version}</version>
				<type>pom</type>
				<scope>import</scope>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-testbed</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-embedded-server</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-core</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-spring-boot-autoconfigure</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-spring-boot-starter</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>dev.sluice</groupId>
				<artifactId>sluice-spring-boot-starter-test</artifactId>
				<version>${project.version}</version>
			</dependency>
			<dependency>
				<groupId>com.tngtech.archunit</groupId>
				<artifactId>archunit</artifactId>
				<version>${archunit.version}</version>
			</dependency>
			<dependency>
				<groupId>org.luaj</groupId>
				<artifactId>luaj-jse</artifactId>
				<version>${luaj.version}</version>
			</dependency>
			<dependency>
				<groupId>org.redisson</groupId>
				<artifactId>redisson</artifactId>
				<version>${redisson.version}</version>
			</dependency>
		</dependencies>
	</dependencyManagement>

	<dependencies>
		<dependency>
			<groupId>org.jspecify</groupId>
			<artifactId>jspecify</artifactId>
		</dependency>
		<dependency>
			<groupId>org.junit.jupiter</groupId>
			<artifactId>junit-jupiter</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>org.assertj</groupId>
			<artifactId>assertj-core</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>org.awaitility</groupId>
			<artifactId>awaitility</artifactId>
			<scope>test</scope>
		</dependency>
	</dependencies>

	<build>
		<pluginManagement>
			<plugins>
				<plugin>
					<artifactId>maven-compiler-plugin</artifactId>
					<version>3.16.0</version>
					<configuration>
						<parameters>true</parameters>
					</configuration>
				</plugin>
				<plugin>
					<artifactId>maven-install-plugin</artifactId>
					<version>3.2.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-jar-plugin</artifactId>
					<version>3.5.1</version>
				</plugin>
				<plugin>
					<artifactId>maven-resources-plugin</artifactId>
					<version>3.5.0</version>
				</plugin>
				<plugin>
					<artifactId>maven-surefire-plugin</artifactId>
					<version>3.6.1</version>
					<configuration>
						<redirectTestOutputToFile>true</redirectTestOutputToFile>
					</configuration>
				</plugin>
				<plugin>
					<groupId>io.spring.javaformat</groupId>
					<artifactId>spring-javaformat-maven-plugin</artifactId>
					<version>0.0.48</version>
				</plugin>
				<plugin>
					<groupId>org.springframework.boot</groupId>
					<artifactId>spring-boot-maven-plugin</artifactId>
					<version>${spring-boot.version}</version>
					<configuration>
						<!-- So that "spring-boot:run" builds the other modules and runs only the sample -->
						<skip>true</skip>
					</configuration>
				</plugin>
			</plugins>
		</pluginManagement>
		<plugins>
			<!-- Named here so that "mvn spring-javaformat:apply" finds it -->
			<plugin>
				<groupId>io.spring.javaformat</groupId>
				<artifactId>spring-javaformat-maven-plugin</artifactId>
			</plugin>
		</plugins>
	</build>

	<profiles>
		<!-- Format, Error Prone and NullAway. On unless -Dquick is given. -->
		<profile>
			<id>checks</id>
			<activation>
				<property>
					<name>!quick</name>
				</property>
			</activation>
			<build>
				<plugins>
					<plugin>
						<groupId>io.spring.javaformat</groupId>
						<artifactId>spring-javaformat-maven-plugin</artifactId>
						<executions>
							<execution>
								<phase>validate</phase>
								<goals>
									<goal>validate</goal>
								</goals>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-compiler-plugin</artifactId>
						<configuration>
							<failOnWarning>true</failOnWarning>
							<showWarnings>true</showWarnings>
							<annotationProcessorPaths combine.children="append">
								<path>
									<groupId>com.google.errorprone</groupId>
									<artifactId>error_prone_core</artifactId>
									<version>${error-prone.version}</version>
								</path>
								<path>
									<groupId>com.uber.nullaway</groupId>
									<artifactId>nullaway</artifactId>
									<version>${nullaway.version}</version>
								</path>
							</annotationProcessorPaths>
							<compilerArgs>
								<arg>-Xlint:all,-processing,-serial,-classfile,-options,-try,-path</arg>
								<arg>-XDcompilePolicy=simple</arg>
								<arg>--should-stop=ifError=FLOW</arg>
							</compilerArgs>
						</configuration>
						<executions>
							<execution>
								<id>default-compile</id>
								<configuration>
									<compilerArgs combine.children="append">
										<arg>${error-prone.options} ${nullaway.options}</arg>
									</compilerArgs>
								</configuration>
							</execution>
							<execution>
								<id>default-testCompile</id>
								<configuration>
									<compilerArgs combine.children="append">
										<arg>${error-prone.options} -Xep:NullAway:OFF -Xep:RequireExplicitNullMarking:OFF</arg>
									</compilerArgs>
								</configuration>
							</execution>
						</executions>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>
</project>
