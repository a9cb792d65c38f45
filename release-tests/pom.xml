<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
	xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
	<modelVersion>4.0.0</modelVersion>

	<parent>
		<groupId>dev.sluice</groupId>
		<artifactId>sluice-parent</artifactId>
		<version>0.1.0-SNAPSHOT</version>
	</parent>

	<artifactId>sluice-release-tests</artifactId>
	<name>Sluice Release Tests</name>
	<description>Holds today's code to the release's API and stored data. Started by the script "run".</description>

	<properties>
		<maven.deploy.skip>true</maven.deploy.skip>
		<maven.install.skip>true</maven.install.skip>
		<!-- Without the release, the tests are only compiled -->
		<skipTests>true</skipTests>
	</properties>

	<dependencies>
		<!-- The application's dependencies, with today's Sluice -->
		<dependency>
			<groupId>dev.sluice</groupId>
			<artifactId>sluice-spring-boot-starter</artifactId>
		</dependency>
		<dependency>
			<groupId>org.springframework.boot</groupId>
			<artifactId>spring-boot-starter-jdbc</artifactId>
		</dependency>
		<dependency>
			<groupId>org.postgresql</groupId>
			<artifactId>postgresql</artifactId>
			<scope>runtime</scope>
		</dependency>
		<dependency>
			<groupId>dev.sluice</groupId>
			<artifactId>sluice-spring-boot-starter-test</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>dev.sluice</groupId>
			<artifactId>sluice-testbed</artifactId>
			<scope>test</scope>
		</dependency>
		<dependency>
			<groupId>com.github.siom79.japicmp</groupId>
			<artifactId>japicmp</artifactId>
			<version>0.27.0</version>
			<scope>test</scope>
		</dependency>
	</dependencies>

	<profiles>
		<!-- The property names the folder in which the release was built -->
		<profile>
			<id>release</id>
			<activation>
				<property>
					<name>sluice.release</name>
				</property>
			</activation>
			<properties>
				<skipTests>false</skipTests>
			</properties>
			<build>
				<plugins>
					<plugin>
						<artifactId>maven-dependency-plugin</artifactId>
						<version>3.11.0</version>
						<executions>
							<execution>
								<goals>
									<goal>build-classpath</goal>
								</goals>
								<configuration>
									<includeScope>runtime</includeScope>
									<outputFile>${project.build.directory}/classpath</outputFile>
								</configuration>
							</execution>
						</executions>
					</plugin>
					<plugin>
						<artifactId>maven-surefire-plugin</artifactId>
						<configuration>
							<failIfNoSpecifiedTests>true</failIfNoSpecifiedTests>
						</configuration>
					</plugin>
				</plugins>
			</build>
		</profile>
	</profiles>
</project>
